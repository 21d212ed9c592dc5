//! A command that passes is, to a shell's own splitter, plain words that start as the rule says.
#![no_main]

use mcpermit::internals::CommandRule;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let rule = CommandRule::new(&["git status", "git log", "!git log -p"].map(String::from));
    for command in [text.to_owned(), format!("git log{text}")] {
        if rule.check(&command).is_ok() {
            let words = shlex::split(&command).expect("it has no open quote");
            assert_eq!(
                words,
                command
                    .split(' ')
                    .filter(|word| !word.is_empty())
                    .collect::<Vec<_>>()
            );
            assert!(words[0] == "git" && (words[1] == "status" || words[1] == "log"));
            assert!(words[1] != "log" || words.get(2).is_none_or(|word| word != "-p"));
            assert!(!command.contains([';', '&', '|', '<', '>', '$', '`', '(', '\n']));
        }
    }
    // Any text may be an entry, too.
    let _ = CommandRule::new(&[text.to_owned()]).check(text);
});
