//! The conversation on standard input and output.

use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, Sender};

use lsp_server::Message;

use super::editor::{Editor, Phase};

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
    loop {
        match Message::read(&mut input) {
            Ok(Some(Message::Notification(notice))) if notice.method == "exit" => return,
            Ok(Some(message)) => drop(sender.send(message)),
            // An editor passes on a stray byte of any open file. That costs the one message.
            Err(error) if error.kind() == ErrorKind::InvalidData => {}
            Ok(None) | Err(_) => return,
        }
    }
}
