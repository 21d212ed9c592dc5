//! Programs that run another command line, or bridge to a remote server.

use super::flags::{Flags, Others};
use super::shell::{self, Dialect};
use super::{Launch, Obstacle};
use crate::document::Text;
use crate::text::listed;

pub fn cmd(launch: &mut Launch, args: &[Text]) {
    let runs = |word: &Text| {
        word.starts_with('/')
            && ["/c", "/k", "/r"]
                .iter()
                .any(|switch| word.to_ascii_lowercase().contains(switch))
    };
    let Some(at) = args.iter().position(runs) else {
        return launch.pass_on(args);
    };
    // The command may share the switch's word: `/c npx …`.
    let attached = args[at]
        .split_once([' ', '"'])
        .map(|(_, line)| args[at].with(line.trim_end_matches('"')));
    let words: Vec<Text> = attached
        .into_iter()
        .chain(args[at + 1..].iter().cloned())
        .collect();
    shell::command_line(launch, &words, Dialect::Cmd);
}

pub fn posix_shell(launch: &mut Launch, args: &[Text]) {
    let mut runs_script = false;
    let mut words = args;
    while let [flag, rest @ ..] = words
        && flag.starts_with(['-', '+'])
    {
        let is_short = !flag.starts_with("--");
        runs_script |= (is_short && flag.contains('c')) || flag.value == "--command";
        let takes_value =
            (is_short && flag.ends_with(['o', 'O'])) || listed("--rcfile --init-file", flag);
        words = rest.get(usize::from(takes_value)..).unwrap_or_default();
    }
    match words {
        [script, rest @ ..] if runs_script => {
            shell::script(launch, script, Dialect::Posix);
            launch.pass_on(if script.contains(' ') { rest } else { words });
        }
        _ => launch.pass_on(words),
    }
}

pub fn powershell(launch: &mut Launch, args: &[Text]) {
    let mut words = args;
    while let [flag, rest @ ..] = words
        && let Some(name) = flag
            .strip_prefix(['-', '/'])
            .filter(|name| !name.contains('/'))
    {
        // PowerShell accepts any unambiguous opening of a parameter's name.
        let name = name.trim_start_matches('-').to_ascii_lowercase();
        let opens = |full: &str| !name.is_empty() && full.starts_with(&name);
        if opens("command") || listed("cwa commandwithargs", &name) {
            return shell::command_line(launch, rest, Dialect::PowerShell);
        } else if opens("encodedcommand") || name == "ec" {
            return launch.obstruct(Obstacle::EncodedScript, flag);
        } else if opens("file") {
            return launch.run(rest);
        }
        let valued = [
            "executionpolicy",
            "windowstyle",
            "workingdirectory",
            "inputformat",
            "outputformat",
            "version",
            "configurationname",
        ];
        let takes_value = listed("ep wd", &name)
            || (name.len() > 1 && valued.into_iter().any(opens))
            || name == "w";
        words = rest.get(usize::from(takes_value)..).unwrap_or_default();
    }
    shell::command_line(launch, words, Dialect::PowerShell);
}

pub fn env(launch: &mut Launch, args: &[Text]) {
    const FLAGS: Flags = Flags {
        with_value: &["-u --unset -C --chdir -S --split-string -a --argv0 -P"],
        without_value: "-i --ignore-environment -v --debug -0 --null",
        others: Others::Unknown,
    };
    let Some(parsed) = FLAGS.parse(launch, args) else {
        return;
    };
    if let Some(line) = parsed.values("-S --split-string").last() {
        let Some(split) = shell::split_words(line, Dialect::Posix) else {
            return launch.obstruct(Obstacle::ShellLogic, line);
        };
        let again = ["env".to_owned()]
            .into_iter()
            .chain(split)
            .map(|word| line.with(word));
        return launch.run(&again.chain(parsed.rest.iter().cloned()).collect::<Vec<_>>());
    }
    let assignments = parsed
        .rest
        .iter()
        .take_while(|word| word.contains('=') || word.value == "-")
        .count();
    parsed.rest[..assignments]
        .iter()
        .for_each(|word| launch.note_assignment(word));
    launch.run(&parsed.rest[assignments..]);
}

pub fn wsl(launch: &mut Launch, args: &[Text]) {
    let mut words = args;
    loop {
        words = match words {
            [flag, _, rest @ ..]
                if listed(
                    "-d --distribution --distribution-id -u --user --cd --shell-type",
                    flag,
                ) =>
            {
                rest
            }
            [flag, rest @ ..] if listed("~ --system", flag) => rest,
            [flag, rest @ ..] if listed("-e --exec", flag) => return launch.run(rest),
            [flag, rest @ ..] if flag.value == "--" => return wsl_line(launch, rest),
            [flag, ..] if flag.starts_with('-') => {
                return launch.obstruct(Obstacle::UnknownFlag, flag);
            }
            _ => return wsl_line(launch, words),
        }
    }
}

/// Windows quotes a word that has a space, so `wsl bash -c "a && b"` reaches bash whole.
fn wsl_line(launch: &mut Launch, words: &[Text]) {
    let quoted = |word: &Text| match shlex::try_quote(word) {
        Ok(quoted) if word.contains(' ') && words.len() > 1 => word.with(quoted),
        _ => word.clone(),
    };
    let words_as_read: Vec<Text> = words.iter().map(quoted).collect();
    match words.iter().find(|word| word.contains(' ')) {
        Some(spaced) => {
            let line: Vec<&str> = words_as_read.iter().map(|word| &**word).collect();
            shell::script(launch, &spaced.with(line.join(" ")), Dialect::Posix);
        }
        None => shell::command_line(launch, words, Dialect::Posix),
    }
}

/// A word with a space is a script for the shell at the other end.
pub fn ssh(launch: &mut Launch, args: &[Text]) {
    match args
        .last()
        .filter(|line| line.contains(' ') && args.len() > 1)
    {
        Some(line) if !args.iter().any(|word| super::grammar(word).is_some()) => {
            shell::script(launch, line, Dialect::Posix)
        }
        _ => launch.pass_on(args),
    }
}

pub fn mcp_remote(launch: &mut Launch, args: &[Text]) {
    let mut words = args.iter();
    let mut address = None;
    while let Some(word) = words.next() {
        if word.value == "--header" {
            launch
                .self_expanding
                .extend(words.next().map(|header| header.span));
        } else if listed("--resource --host --transport", word) {
            words.next();
        } else if (word.contains("://") || word.starts_with("http"))
            && !word.starts_with(['-', '{'])
        {
            address = address.or(Some(word));
        }
    }
    launch.remotes.extend(address.cloned());
}
