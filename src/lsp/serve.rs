//! The conversation on standard input and output.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Sender};

use lsp_server::Message;

use super::editor::{Editor, Phase};

const MAX_HEADER_BYTES: u64 = 1 << 10;
/// Room for the largest file that is checked, with its escapes.
const MAX_BODY_BYTES: u64 = 64 << 20;

/// Returns whether the editor asked for the shutdown before it left.
pub fn serve() -> io::Result<bool> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || read_messages(&sender));
    let mut editor = Editor::default();
    let mut output = io::stdout().lock();
    while let Ok(first) = receiver.recv() {
        // While someone types faster than the checks run, only the latest text is checked.
        for message in std::iter::once(first).chain(receiver.try_iter()) {
            if let Some(response) = editor.on_message(message) {
                for reply in editor.news().into_iter().chain([response]) {
                    reply.write(&mut output)?;
                }
            }
        }
        for findings in editor.news() {
            findings.write(&mut output)?;
        }
    }
    Ok(editor.phase == Phase::ShutDown)
}

fn read_messages(sender: &Sender<Message>) {
    let mut input = io::stdin().lock();
    while let Ok(Some(body)) = read_body(&mut input) {
        match serde_json::from_slice(&body) {
            Ok(Message::Notification(notice)) if notice.method == "exit" => return,
            Ok(message) => drop(sender.send(message)),
            // An editor passes on a stray byte of any open file. That costs the one message.
            Err(_) => {}
        }
    }
}

/// The library's reader would allocate whatever length a header claims. A body past the limit is skipped, and is empty.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        match String::from_utf8_lossy(&line).split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok()
            }
            _ if line.trim_ascii().is_empty() => break,
            _ => {}
        }
    }
    let (mut body, mut rest) = (Vec::new(), input.take(length.unwrap_or(0)));
    if rest.limit() > MAX_BODY_BYTES {
        let _ = writeln!(
            io::stderr(),
            "mcpermit: a message passes the limit of {} MiB, and is skipped",
            MAX_BODY_BYTES >> 20
        );
        io::copy(&mut rest, &mut io::sink())?;
    }
    rest.read_to_end(&mut body)?;
    Ok(Some(body))
}
