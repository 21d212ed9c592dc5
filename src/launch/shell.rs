//! Splitting scripts and command lines into words.

use super::{Launch, Obstacle, grammar, program_name};
use crate::document::Text;
use crate::text::listed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    Cmd,
    PowerShell,
}

/// The words of a `command` field that holds a whole command line, and `None` for a path with spaces.
pub fn split_command_line(command: &str) -> Option<Vec<String>> {
    if !command.trim().contains(char::is_whitespace) {
        return None;
    }
    let words = split_words(command, Dialect::PowerShell)?;
    let (first, rest) = words.split_first().filter(|(_, rest)| !rest.is_empty())?;
    let program = program_name(first);
    let is_program = grammar(&program).is_some()
        || listed("node python python3 java ruby php", &program)
        || first.ends_with(".exe");
    let is_argument =
        |word: &String| super::is_absolute(word) || (word.starts_with('-') && word.len() > 1);
    let is_line = !first.contains(['/', '\\', '$']) || is_program || rest.iter().any(is_argument);
    is_line.then_some(words)
}

/// Words that a shell joins with spaces and reads again, as `cmd /c` does.
pub fn command_line(launch: &mut Launch, words: &[Text], dialect: Dialect) {
    launch
        .self_expanding
        .extend(words.iter().map(|word| word.span));
    match words {
        [] => {}
        [line] => script(launch, line, dialect),
        [first, rest @ ..] => {
            // Only cmd's callers quote each word that has a space.
            let keeps = |word: &Text| dialect == Dialect::Cmd && word.contains(' ');
            let has_logic = |word: &&Text| !keeps(word) && commands(word, dialect).len() > 1;
            let opening = split_command_line(first);
            if words.iter().any(|word| has_logic(&word)) || opening.is_some() {
                let quoted = |word: &Text| {
                    if keeps(word) {
                        format!("\"{}\"", word.value)
                    } else {
                        word.value.clone()
                    }
                };
                let head = if opening.is_some() {
                    first.value.clone()
                } else {
                    quoted(first)
                };
                let line: Vec<_> = [head].into_iter().chain(rest.iter().map(quoted)).collect();
                script(
                    launch,
                    &words
                        .iter()
                        .find(has_logic)
                        .unwrap_or(first)
                        .with(line.join(" ")),
                    dialect,
                );
            } else {
                simple_command(launch, words);
            }
        }
    }
}

/// Logic is an obstacle, but each command in it is still judged.
pub fn script(launch: &mut Launch, script: &Text, dialect: Dialect) {
    launch.self_expanding.insert(script.span);
    let mut line = script.trim();
    if dialect == Dialect::PowerShell {
        line = line.strip_prefix('&').unwrap_or(line);
    } else if dialect == Dialect::Cmd
        && line.starts_with('"')
        && line.ends_with('"')
        && line.len() > 1
    {
        // `cmd /c "npx tool"` drops the outer quotes.
        line = Some(&line[1..line.len() - 1])
            .filter(|inner| split_command_line(inner).is_some())
            .unwrap_or(line);
    }
    let flat = if dialect == Dialect::Cmd {
        line.to_owned()
    } else {
        with_substitutions_apart(line)
    };
    let commands = commands(&flat, dialect);
    let split: Vec<_> = commands
        .iter()
        .filter_map(|command| split_words(command, dialect))
        .collect();
    if commands.len() > 1 || split.is_empty() {
        launch.obstruct(Obstacle::ShellLogic, script);
    }
    for words in split {
        simple_command(
            launch,
            &words
                .into_iter()
                .map(|word| script.with(word))
                .collect::<Vec<_>>(),
        );
    }
}

fn simple_command(launch: &mut Launch, mut words: &[Text]) {
    while let [word, rest @ ..] = words {
        let is_assignment = word
            .split_once('=')
            .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
        if is_assignment {
            launch.note_assignment(word);
        } else if !listed("exec export call command", word) {
            break;
        }
        words = rest;
    }
    match words.first() {
        Some(program) if listed("eval iex invoke-expression", &program_name(program)) => {
            launch.obstruct(Obstacle::ShellLogic, program)
        }
        Some(program) if program_name(program).contains(['$', '%', '{', '*', '?']) => {
            launch.obstruct(Obstacle::Variable, program)
        }
        _ => {}
    }
    launch.run(words);
}

/// Moves each `$(…)` to a line of its own, so that the command around it stays whole.
fn with_substitutions_apart(script: &str) -> String {
    let (mut outer, mut bodies, mut rest) = (String::new(), String::new(), script);
    while let Some((before, after)) = rest.split_once("$(") {
        let mut depth = 1;
        let Some(end) = after.find(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth == 0
        }) else {
            break;
        };
        outer.extend([before, "${OUTPUT}"]);
        bodies.extend(["\n", &after[..end]]);
        rest = &after[end + 1..];
    }
    outer + rest + &bodies
}

/// Cuts a script at each operator and substitution.
fn commands(script: &str, dialect: Dialect) -> Vec<&str> {
    let (operators, escape) = match dialect {
        Dialect::Posix => ("&|;<>()`\n", Some('\\')),
        Dialect::Cmd => ("&|<>^\n", None),
        Dialect::PowerShell => ("&|;<>()`\n", None),
    };
    let (mut commands, mut start, mut quote) = (Vec::new(), 0, None);
    let mut characters = script.char_indices();
    while let Some((at, character)) = characters.next() {
        let substitutes =
            dialect != Dialect::Cmd && (character == '`' || script[at..].starts_with("$("));
        match quote {
            Some(open) if character == open => quote = None,
            Some('\'') => {}
            _ if Some(character) == escape => drop(characters.next()),
            None if is_quote(character, dialect) => quote = Some(character),
            _ if substitutes || (quote.is_none() && operators.contains(character)) => {
                commands.push(&script[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    commands.push(&script[start..]);
    commands
}

fn is_quote(character: char, dialect: Dialect) -> bool {
    character == '"' || (character == '\'' && dialect != Dialect::Cmd)
}

/// `None` when a quote is left open. On Windows a backslash is part of a path, not an escape.
pub fn split_words(command: &str, dialect: Dialect) -> Option<Vec<String>> {
    match dialect {
        Dialect::Posix => shlex::split(command),
        Dialect::PowerShell => shlex::split(&command.replace('\\', r"\\").replace('#', r"\#")),
        Dialect::Cmd => shlex::split(
            &command
                .replace('\\', r"\\")
                .replace('#', r"\#")
                .replace('\'', r"\'"),
        ),
    }
}
