//! Any command line is judged without a panic, and a wrapper hides no floating package.
#![no_main]

use mcpermit::internals::{CommandLine, Launch, Pin, PlainValues, Span, Text};

fn read(command: &Text, args: &[Text]) -> Launch {
    let plain = &PlainValues::default();
    CommandLine {
        command,
        args,
        variables: &[],
        plain,
    }
    .read()
}

libfuzzer_sys::fuzz_target!(|lines: &str| {
    let word = |word: &str| Text::new(word, Span::default());
    let words: Vec<Text> = lines.split('\n').map(word).collect();
    let floats = |launch: &Launch| launch.fetches.iter().any(|fetch| fetch.pin != Pin::Fixed);
    if floats(&read(&words[0], &words[1..])) && words[0].chars().all(char::is_alphanumeric) {
        let wrapped = read(&word("env"), &words);
        assert!(floats(&wrapped) || !wrapped.obstacles.is_empty());
    }
});
