//! Where each launcher's file records what it saw, and queues what is left to read.

use super::facts::{
    Cause, Fetch, Launch, Obstacle, Pin, Risk, Source, ToolCommand, is_public_registry,
};
use super::paths::is_local;
use super::program::Program;
use super::shell::Shell;
use crate::reading::document::Text;
use crate::text::has_reference;

/// Words that are still to be read.
pub enum Task {
    /// A program and its arguments.
    Command(Vec<Text>),
    /// A script that this shell will run.
    Script(Text, Shell),
    /// Words that this shell joins with spaces and reads again, as `cmd /c` does.
    JoinedWords(Vec<Text>, Shell),
    /// The words of a program that mcpermit does not know. It may or may not run them.
    Search(Vec<Text>),
}

/// The launchers that share one set of variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ecosystem {
    Node,
    Python,
    Go,
}

#[derive(Default)]
pub struct Reader {
    pub launch: Launch,
    /// What the current task found to read next, each with the flag or variable that it was guessed in.
    pub found: Vec<(Task, Option<String>)>,
    /// The flag or variable that the current task was guessed in.
    pub guess_rests_on: Option<String>,
    /// Whose variables matter, because one of its launchers runs.
    pub ecosystems: Vec<Ecosystem>,
    /// The flags and variables that have loaded further variables from a file, for the programs that come later.
    pub variable_files: Vec<Text>,
}

impl Reader {
    pub fn queue(&mut self, task: Task) {
        self.found.push((task, self.guess_rests_on.clone()));
    }

    pub fn run(&mut self, words: &[Text]) {
        self.queue(Task::Command(words.to_vec()));
    }

    /// Like [`Self::run`], where the program's name is not written as a word of its own before `args`.
    pub fn run_as(&mut self, program: Text, args: &[Text]) {
        self.queue(Task::Command([&[program], args].concat()));
    }

    /// Takes the words that no launcher reads. They are the server's, and may hold another launch.
    pub fn search(&mut self, words: &[Text]) {
        self.give_to_server(words);
        self.search_only(words);
    }

    pub fn give_to_server(&mut self, words: &[Text]) {
        // A launch that was guessed is among words that the server has been given already.
        if !self.launch.has_guessed_program {
            self.launch.arguments.extend_from_slice(words);
        }
    }

    pub fn search_only(&mut self, words: &[Text]) {
        if !words.is_empty() {
            self.queue(Task::Search(words.to_vec()));
        }
    }

    pub fn uses(&mut self, ecosystem: Ecosystem) {
        if !self.ecosystems.contains(&ecosystem) {
            self.ecosystems.push(ecosystem);
        }
    }

    /// Records a word that keeps what is fetched from being known. That is a finding in any file.
    pub fn obstacle(&mut self, cause: Cause, word: &Text) {
        let obstacle = self.describe(cause, word);
        self.launch.obstacles.push(obstacle);
    }

    /// Records a word that is not understood, but does not seem to hide a fetch. That is a finding only in a profile.
    pub fn doubt(&mut self, cause: Cause, word: &Text) {
        let doubt = self.describe(cause, word);
        self.launch.doubts.push(doubt);
    }

    fn describe(&self, cause: Cause, word: &Text) -> Obstacle {
        Obstacle {
            cause,
            word: word.clone(),
            guess_rests_on: self.guess_rests_on.clone(),
        }
    }

    pub fn risk(&mut self, risk: Risk, word: &Text) {
        self.launch.risks.push((risk, word.span));
    }

    pub fn fetch(&mut self, spec: &Text, name: &str, source: Source, pin: Pin) {
        self.launch.fetches.push(Fetch {
            spec: spec.clone(),
            name: name.to_owned(),
            source,
            pin,
            guess_rests_on: self.guess_rests_on.clone(),
            is_from_flag: false,
            launcher: self.launch.programs.last().copied().flatten(),
        });
    }

    /// Records that a flag named each fetch from the index `first` on.
    pub fn mark_from_flag(&mut self, first: usize) {
        for fetch in &mut self.launch.fetches[first..] {
            fetch.is_from_flag = true;
        }
    }

    /// `words` are the command that npx or uvx runs, once its packages have been recorded.
    pub fn tool_command(&mut self, words: &[Text], names_program: bool) {
        let launch = &mut self.launch;
        if let [Some(Program::Npx | Program::Uvx)] = launch.programs[..] {
            launch.tool_command = Some(ToolCommand {
                flags: launch.flags.len(),
                fetches: launch.fetches.len(),
                names_program,
                words: words.to_vec(),
            });
        }
    }

    pub fn registry(&mut self, address: &Text) {
        if !is_public_registry(address) {
            self.risk(Risk::OtherRegistry, address);
        }
    }

    /// Records `NAME=value`. Any other word sets nothing.
    pub fn assignment(&mut self, word: &Text) {
        if let Some((name, value)) = word.split_once('=') {
            self.launch
                .assignments
                .push((word.with(name), word.with(value)));
        }
    }

    /// Whether `spec` names something remote that can be judged. A variable in it is recorded as an obstacle.
    pub fn can_judge(&mut self, spec: &Text) -> bool {
        if is_local(spec) {
            return false;
        }
        // A token in a Git address hides neither the repository nor the commit.
        let login_end = if spec.contains("://") {
            spec.find('@').unwrap_or(0)
        } else {
            0
        };
        let has_variable = has_reference(&spec[login_end..]) || spec.starts_with('$');
        if has_variable && !ends_in_latest(spec) {
            self.obstacle(Cause::Expansion, spec);
            return false;
        }
        true
    }
}

/// Whether `spec` floats whatever its variables hold, or at least while they are unset.
pub fn ends_in_latest(spec: &str) -> bool {
    let spec = spec.trim_end_matches('}');
    ["@latest", ":latest", ":-latest"]
        .iter()
        .any(|tag| spec.ends_with(tag))
}

pub fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A SHA-1 or SHA-256 commit, in full.
pub fn is_commit(text: &str) -> bool {
    is_hex(text, 40) || is_hex(text, 64)
}
