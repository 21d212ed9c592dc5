//! The conversation on standard input and output.

use lsp_server::{Connection, Message};

use super::editor::Editor;

/// Returns whether the editor asked for the shutdown before it left.
pub fn serve() -> std::io::Result<bool> {
    let (connection, threads) = Connection::stdio();
    let mut editor = Editor::default();
    for message in &connection.receiver {
        let mut replies = Vec::from_iter(editor.on_message(message));
        // While someone types faster than the checks run, only the latest text is checked.
        if connection.receiver.is_empty() || matches!(replies[..], [Message::Response(_)]) {
            replies.splice(..0, editor.news());
        }
        if replies
            .into_iter()
            .any(|reply| connection.sender.send(reply).is_err())
        {
            break;
        }
    }
    let _ = editor
        .news()
        .into_iter()
        .try_for_each(|last| connection.sender.send(last).map_err(drop));
    drop(connection);
    threads.join()?;
    Ok(editor.is_shut_down)
}
