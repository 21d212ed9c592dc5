//! Making text from a file or a server safe to print.

use std::fmt::Write;

/// The characters of `text` that a reviewer cannot see, with their byte offsets.
pub fn hidden_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    let plain_length = text
        .bytes()
        .take_while(|byte| matches!(byte, b' '..=b'~'))
        .count();
    text[plain_length..]
        .char_indices()
        .map(move |(at, character)| (plain_length + at, character))
        .filter(|&(at, character)| match character {
            ' '..='~' => false,
            // Emoji and several scripts are spelled with joiners and selectors.
            '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => {
                !shapes_its_neighbour(text, at, character)
            }
            '\u{e0020}'..='\u{e007f}' => !is_in_regional_flag(text, at),
            _ => is_invisible(character),
        })
}

fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
            | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}'
            | '\u{e0000}'..='\u{e0fff}')
}

fn shapes_its_neighbour(text: &str, at: usize, character: char) -> bool {
    let Some(before) = text[..at].chars().next_back() else {
        return false;
    };
    let is_keycap = character == '\u{fe0f}' && text[at..].starts_with("\u{fe0f}\u{20e3}");
    let joins_emoji = character == '\u{200d}' && before == '\u{fe0f}';
    is_keycap || joins_emoji || !(before.is_ascii() || is_invisible(before))
}

/// The flags of England, Scotland and Wales are the only emoji made of tag characters.
fn is_in_regional_flag(text: &str, at: usize) -> bool {
    const FLAGS: [&str; 3] = [
        "\u{1f3f4}\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
        "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
        "\u{1f3f4}\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
    ];
    (1..=6)
        .filter_map(|tags| text.get(at.checked_sub(tags * 4)?..))
        .any(|from| FLAGS.iter().any(|flag| from.starts_with(flag)))
}

/// One line that can act neither as a terminal escape nor as a CI workflow command.
pub fn printable(text: &str) -> String {
    let escaped = escape_hidden(text, |out, character| {
        out.extend(character.escape_default())
    });
    let escaped = defuse_hash_commands(escaped, r"\[");
    if escaped.trim_start().starts_with("::") {
        escaped.replacen("::", r"\::", 1)
    } else {
        escaped
    }
}

/// Indented JSON that is as safe as [`printable`] and still decodes to the same value.
pub fn printable_json(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("every map has string keys");
    let escaped = escape_hidden(&json, |out, character| match character {
        '\n' => out.push('\n'),
        _ => character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| {
            let _ = write!(out, "\\u{unit:04x}");
        }),
    });
    defuse_hash_commands(escaped, r"\u005b") + "\n"
}

/// CI runners take `##[` and `##vso[` for a command anywhere in a line.
fn defuse_hash_commands(text: String, bracket: &str) -> String {
    if !text.contains("##") {
        return text;
    }
    text.replace("##[", &format!("##{bracket}"))
        .replace("##vso[", &format!("##vso{bracket}"))
}

fn escape_hidden(text: &str, escape: impl Fn(&mut String, char)) -> String {
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, character) in hidden_characters(text) {
        out.push_str(&text[copied..at]);
        escape(&mut out, character);
        copied = at + character.len_utf8();
    }
    out + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_writing_is_not_hidden() {
        let scotland = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        for text in [
            "café",
            "笔记",
            "می\u{200c}خواهم",
            "👩\u{200d}💻",
            "❤\u{fe0f}\u{200d}🔥",
            "1\u{fe0f}\u{20e3}",
            scotland,
        ] {
            assert_eq!(printable(text), text);
        }
    }

    #[test]
    fn smuggled_characters_are_hidden() {
        for text in [
            "a\u{200d}b",
            "a\u{202e}",
            "\x1b[2J",
            "🙂\u{fe01}\u{fe02}",
            "\u{1f3f4}\u{e0041}",
        ] {
            assert_eq!(hidden_characters(text).count(), 1, "{text:?}");
        }
    }

    #[test]
    fn workflow_commands_are_defused() {
        assert_eq!(
            printable(" ::error::x\n##[group]"),
            r" \::error::x\n##\[group]"
        );
    }

    #[test]
    fn escaped_json_keeps_its_value() {
        let text = "\u{9b}\u{202e}\u{e0041}##[x]\n";
        let json = printable_json(&text);
        assert!(json.is_ascii() && !json.contains("##["));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
