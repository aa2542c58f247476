//! The hash chain that ties each log line to all before it.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Line;

const FIELD: &[u8] = b",\"chain\":\"";
const BLANK_LINK: &[u8] = &[b'0'; 32];
const END: &[u8] = b"\"}";

/// The first half of SHA-256(the previous link, then the line's bytes up to its `chain` field).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chain(#[serde(with = "const_hex::serde::no_prefix")] [u8; 16]);

impl Chain {
    /// Appends the line to `out` with its link and a line end, and moves on.
    pub fn write(&mut self, line: &Line, out: &mut Vec<u8>) {
        let start = out.len();
        write_unlinked(line, out);
        self.link(&mut out[start..]);
    }

    /// Fills in the links of [`Unlinked`](crate::Unlinked) lines, and moves on.
    pub fn link(&mut self, mut lines: &mut [u8]) {
        while let Some(end) = memchr::memchr(b'\n', lines) {
            let link = end - END.len() - BLANK_LINK.len();
            *self = self.after(&lines[..link - FIELD.len()]);
            let mut hex = const_hex::Buffer::<16>::new();
            lines[link..end - END.len()].copy_from_slice(hex.format(&self.0).as_bytes());
            lines = &mut lines[end + 1..];
        }
    }

    /// Whether this line, without its line end, is the one that was written next. Either way the chain moves to
    /// the link that the line claims, so one edit is reported once.
    pub fn follow(&mut self, line: &[u8]) -> bool {
        let Some((body, claimed)) = split(line) else { return false };
        let holds = self.after(body) == claimed;
        *self = claimed;
        holds
    }

    fn after(self, body: &[u8]) -> Self {
        let hash = Sha256::new().chain_update(self.0).chain_update(body).finalize();
        Self(std::array::from_fn(|index| hash[index]))
    }
}

impl std::fmt::Display for Chain {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&const_hex::encode(self.0))
    }
}

pub(crate) fn write_unlinked(line: &Line, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, line).expect("a line has only string keys");
    out.pop();
    for part in [FIELD, BLANK_LINK, END, b"\n"] {
        out.extend_from_slice(part);
    }
}

fn split(line: &[u8]) -> Option<(&[u8], Chain)> {
    let (rest, link) = line.strip_suffix(END)?.split_last_chunk::<32>()?;
    Some((rest.strip_suffix(FIELD)?, Chain(const_hex::decode_to_array(link).ok()?)))
}
