//! Looking for launchers among the words of a program that mcpermit does not know.
//!
//! Any program may be a wrapper (`sudo`, `op run --`, a gateway with `--stdio "…"`), so every word is looked at.
//! A word that has a launcher's name counts only if the words after it would make that launcher fetch something.

use serde_json::Value;

use super::facts::Cause;
use super::flags::{Flags, is_flag, without_flag};
use super::paths::is_local;
use super::program::Program;
use super::reader::{Reader, Task};
use super::shell::{Shell, is_assignment, split_commands, split_words};
use super::wrappers::{PowerShellParameter, is_cmd_switch, is_script_flag};
use super::{container, deno, dotnet, go, npm, npm_alternatives, pipx, uv};
use crate::document::Text;
use crate::plain_values::PlainValues;

/// How many words after a launcher's name are looked at to decide whether it launches.
const LOOKAHEAD: usize = 64;
/// How many launchers one search may find. The reader gives up well before it has read as many.
const MAX_FOUND: usize = 64;
/// How deeply scripts are followed inside the quotes of other scripts.
const MAX_QUOTING: usize = 8;

/// How far a launcher's name can be believed to start a command.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// After `sudo` or its like.
    AfterPrefix,
    /// Where the value of a long flag would be: `--package-manager uv`.
    FlagValue,
    Elsewhere,
}

pub struct Search<'a> {
    pub reader: &'a mut Reader,
    pub plain: &'a PlainValues,
}

impl Search<'_> {
    pub fn words(&mut self, words: &[Text]) {
        let name = self.reader.guessed_in.clone();
        self.search_words(words, name.as_deref(), 0);
    }

    pub fn variable(&mut self, name: &str, value: &Text) {
        if !self.plain.covers(name) {
            self.search_text(value, Some(name), 0);
        }
    }

    /// `outer` is the flag or variable that holds these words, if one does.
    fn search_words(&mut self, words: &[Text], outer: Option<&str>, depth: usize) {
        let mut after_prefix = false;
        let mut after_launcher = false;
        let mut assignments = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let previous = index.checked_sub(1).map(|previous| &*words[previous]);
            let (own_name, value) = name_and_value(previous, word);
            if own_name.is_some_and(|name| self.plain.covers(name)) {
                continue;
            }
            let name = outer.or(own_name);
            if is_assignment(word) {
                assignments.push(word);
            }
            let program = Program::named(value);
            after_prefix |= program == Some(Program::Prefix);
            let position = match own_name {
                _ if after_prefix => Position::AfterPrefix,
                Some(name) if name.starts_with("--") => Position::FlagValue,
                _ => Position::Elsewhere,
            };
            let args = &words[index + 1..];
            // `dlx` stands for any package manager that is not known by name. A known one has read it already.
            let is_read_already = after_launcher && value == "dlx";
            if !is_assignment(word)
                && !is_read_already
                && program.is_some_and(|program| launches(program, args, position))
            {
                // `sudo NAME=value npx …` sets the variable for npx.
                for assignment in assignments.drain(..) {
                    self.reader.assignment(assignment);
                }
                self.found(&word.with(value), args, name);
                after_launcher = true;
            }
            if is_text(value) {
                self.search_text(&word.with(value), name, depth);
            }
        }
    }

    fn found(&mut self, program: &Text, args: &[Text], name: Option<&str>) {
        if self.reader.found.len() < MAX_FOUND {
            let command = [std::slice::from_ref(program), args].concat();
            self.reader
                .found
                .push((Task::Command(command), name.map(str::to_owned)));
        }
    }

    /// Searches one word that may be a script, or JSON that describes a command.
    fn search_text(&mut self, text: &Text, name: Option<&str>, depth: usize) {
        if !is_text(text) {
            return;
        }
        if depth > MAX_QUOTING {
            return self.reader.doubt(Cause::TooManyWrappers, text);
        }
        if text.starts_with(['{', '['])
            && let Ok(json) = serde_json::from_str(text)
        {
            return self.search_json(&json, text, name, depth + 1);
        }
        let found_before = self.reader.found.len();
        let commands = split_commands(text, Shell::Posix);
        let mut pipes_to_launcher = false;
        for (index, command) in commands.iter().enumerate() {
            let words: Vec<Text> = loose_words(command)
                .into_iter()
                .map(|word| text.with(word))
                .collect();
            // The same word again would be searched without end.
            if words.first().is_some_and(|first| first.value != text.value) {
                self.search_words(&words, name, depth + 1);
            }
            pipes_to_launcher |= index > 0 && runs_its_input(&words) && text.contains(' ');
        }
        let has_logic = commands.len() > 1 && text.contains(['&', '|', ';', '`', '$', '\n']);
        if pipes_to_launcher || (has_logic && self.reader.found.len() > found_before) {
            let outer = std::mem::replace(&mut self.reader.guessed_in, name.map(str::to_owned));
            self.reader.obstacle(Cause::ShellLogic, text);
            self.reader.guessed_in = outer;
        }
    }

    fn search_json(&mut self, json: &Value, place: &Text, name: Option<&str>, depth: usize) {
        let strings = |list: &Value| -> Vec<Text> {
            let items = list.as_array().into_iter().flatten();
            items
                .filter_map(Value::as_str)
                .map(|word| place.with(word))
                .collect()
        };
        match json {
            Value::String(text) => self.search_text(&place.with(text), name, depth),
            Value::Array(items) => {
                self.search_words(&strings(json), name, depth);
                for item in items.iter().filter(|item| !item.is_string()) {
                    self.search_json(item, place, name, depth);
                }
            }
            Value::Object(members) => {
                let command = members.get("command").and_then(Value::as_str);
                if let (Some(command), Some(args)) = (command, members.get("args")) {
                    self.search_words(
                        &[vec![place.with(command)], strings(args)].concat(),
                        name,
                        depth,
                    );
                }
                for member in members.values() {
                    self.search_json(member, place, name, depth);
                }
            }
            _ => {}
        }
    }
}

/// The flag or variable that `word` is the value of, and that value.
fn name_and_value<'a>(previous: Option<&'a str>, word: &'a str) -> (Option<&'a str>, &'a str) {
    if let Some((name, value)) = word.split_once('=')
        && ((is_flag(name) && !name.contains(' ')) || (is_assignment(word) && !value.contains(' ')))
    {
        return (Some(name), value);
    }
    let flag = previous.filter(|flag| is_flag(flag) && *flag != "--" && !flag.contains('='));
    (flag, word)
}

/// Whether `word` may hold several words.
fn is_text(word: &str) -> bool {
    word.contains(char::is_whitespace) || word.starts_with(['{', '['])
}

/// The words of something that may be a command, or only prose with a lone apostrophe.
fn loose_words(command: &str) -> Vec<String> {
    let is_windows = command.contains(":\\");
    let words = split_words(
        command,
        if is_windows {
            Shell::Pwsh
        } else {
            Shell::Posix
        },
    );
    words.unwrap_or_else(|| {
        command
            .split_whitespace()
            .map(|word| word.replace(['"', '\''], ""))
            .collect()
    })
}

/// Whether the command takes its script or its package from a pipe: `… | sh`, or `… | xargs npx`.
fn runs_its_input(words: &[Text]) -> bool {
    match words {
        [shell] => Program::named(shell) == Some(Program::PosixShell),
        [first, rest @ ..] => {
            first.value == "xargs" && rest.iter().any(|word| Program::named(word).is_some())
        }
        [] => false,
    }
}

/// Whether `program`, given `args`, would fetch something or run a script.
fn launches(program: Program, args: &[Text], position: Position) -> bool {
    let args = &args[..args.len().min(LOOKAHEAD)];
    let Some(first) = args.first() else {
        return false;
    };
    if position == Position::FlagValue
        && flags_of(program).is_some_and(|flags| belongs_to_outer_program(flags, args))
    {
        return false;
    }
    let mut leading_flags = args.iter().take_while(|word| word.starts_with(['-', '/']));
    match program {
        Program::PosixShell => leading_flags.any(|flag| is_script_flag(flag)),
        Program::Cmd => leading_flags.any(|flag| is_cmd_switch(flag) && flag.len() == 2),
        Program::PowerShell => args
            .iter()
            .filter_map(|word| PowerShellParameter::of(word))
            .any(|parameter| {
                matches!(
                    parameter,
                    PowerShellParameter::Command | PowerShellParameter::EncodedCommand
                )
            }),
        Program::McpRemote => true,
        // The search reaches whatever these would run.
        Program::Env | Program::Wsl | Program::Ssh | Program::Prefix => false,
        Program::Deno if first.contains(':') => true,
        _ if program.fetching_subcommands().is_empty() => {
            position == Position::AfterPrefix
                || args.iter().any(|word| could_be_package(without_flag(word)))
        }
        _ => {
            // After a flag, the subcommand may be any later word. Something to fetch follows it.
            let candidates = if is_flag(first) {
                args.len() - 1
            } else {
                1.min(args.len() - 1)
            };
            args[..candidates]
                .iter()
                .any(|word| program.fetching_subcommands().contains(&&**word))
        }
    }
}

/// In `--runner npx --port 3000`, npx is a value, and the flags after it are the outer program's.
fn belongs_to_outer_program(flags: &Flags, args: &[Text]) -> bool {
    let first = &args[0];
    // In `--command npx --args …`, the outer program puts the two together.
    if !first.starts_with("--")
        || first.value == "--"
        || flags.knows(first)
        || first.contains("arg")
    {
        return false;
    }
    let stands_alone =
        |pair: &[Text]| (!is_flag(&pair[0]) || pair[0].contains('=')) && could_be_package(&pair[1]);
    !args.windows(2).any(stands_alone)
}

fn could_be_package(word: &str) -> bool {
    !word.is_empty() && !is_flag(word) && !is_local(word) && word.parse::<u64>().is_err()
}

fn flags_of(program: Program) -> Option<&'static Flags> {
    Some(match program {
        Program::Npx | Program::Npm => &npm::FLAGS,
        Program::Pnpm | Program::Pnpx => &npm_alternatives::PNPM,
        Program::Yarn => &npm_alternatives::YARN,
        Program::Bun | Program::Bunx => &npm_alternatives::BUN,
        Program::Deno => &deno::FLAGS,
        Program::Uv | Program::Uvx => &uv::FLAGS,
        Program::Pipx => &pipx::FLAGS,
        Program::Docker => &container::GLOBAL_FLAGS,
        Program::Dnx => &dotnet::FLAGS,
        Program::Go => &go::FLAGS,
        _ => return None,
    })
}
