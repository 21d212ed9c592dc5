//! Messages on a byte stream, one to a line.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

/// Reads lines without ever holding more than `limit` bytes of one.
pub struct Lines<R> {
    reader: BufReader<R>,
    limit: usize,
    is_in_long_line: bool,
}

/// A line passed the limit.
#[derive(Debug, PartialEq, Eq)]
pub struct TooLong;

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(reader: R, limit: usize) -> Self {
        Self {
            reader: BufReader::with_capacity(64 << 10, reader),
            limit,
            is_in_long_line: false,
        }
    }

    /// The next line that is not blank. One past the limit is reported at once, and then skipped.
    pub async fn next(&mut self) -> Option<Result<Vec<u8>, TooLong>> {
        loop {
            let mut line = Vec::new();
            let mut bounded = (&mut self.reader).take(self.limit as u64 + 1);
            let length = bounded.read_until(b'\n', &mut line).await.ok()?;
            if length == 0 {
                return None;
            }
            let continues_long_line = self.is_in_long_line;
            self.is_in_long_line = line.len() > self.limit && !line.ends_with(b"\n");
            if continues_long_line {
                continue;
            }
            if self.is_in_long_line {
                return Some(Err(TooLong));
            }
            if !line.trim_ascii().is_empty() {
                return Some(Ok(line));
            }
        }
    }
}

/// Writes each queued line, until the queue closes or the peer stops taking them.
pub async fn write_lines(mut writer: impl AsyncWrite + Unpin, mut queue: mpsc::Receiver<Vec<u8>>) {
    while let Some(line) = queue.recv().await {
        if writer.write_all(&line).await.is_err() || writer.flush().await.is_err() {
            return;
        }
    }
}

#[test]
fn a_long_line_is_reported_once_and_none_of_it_becomes_a_message() {
    let lines = super::executor::block_on(async {
        let mut lines = Lines::new(&b"1234\n\r\n1234567890abc\nlast"[..], 4);
        [
            lines.next().await,
            lines.next().await,
            lines.next().await,
            lines.next().await,
        ]
    });
    assert_eq!(
        lines,
        [
            Some(Ok(b"1234\n".to_vec())),
            Some(Err(TooLong)),
            Some(Ok(b"last".to_vec())),
            None
        ]
    );
}
