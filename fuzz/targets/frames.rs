//! Any bytes are framed within the limit, and a message that is relayed stays one and the same message.
#![no_main]

use futures_util::FutureExt;
use mcpermit::internals::{Envelope, Line, Lines, Message};

const LIMIT: usize = 256;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut lines = Lines::new(bytes, LIMIT);
    while let Some(line) = lines
        .next()
        .now_or_never()
        .expect("a slice is always ready")
    {
        let Line::Whole(line) = line else { continue };
        assert!(line.len() <= LIMIT + 1);
        for message in Message::parse_all(&line).into_iter().flatten() {
            let encoded = message.encode();
            if let Message::Response { id, .. } = &message
                && serde_json::to_vec(id).is_ok_and(|id| id.len() < 64)
            {
                assert_eq!(Envelope::of(&encoded).id(), *id);
            }
            assert_eq!(
                encoded
                    .iter()
                    .position(|byte| matches!(byte, b'\n' | b'\r')),
                Some(encoded.len() - 1)
            );
            assert_eq!(
                Message::parse(&encoded).expect("it parses again").encode(),
                encoded
            );
        }
    }
});
