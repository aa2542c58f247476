//! The hash chain that ties each log line to all before it.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Line;

const FIELD: &[u8] = b",\"chain\":\"";
const BLANK_LINK: &[u8] = &[b'0'; 32];
const END: &[u8] = b"\"}";
const TITLE: &[u8] = b",\"title\":\"";
const TITLE_HASH: &[u8] = b",\"title_hash\":\"";

/// The first half of SHA-256(the previous link, then the line's bytes up to its `chain` field).
///
/// In a line that has a `title_hash`, the title's field counts as so many spaces. A takedown can thus overwrite it
/// with spaces, and every link stays as it was.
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
        let title_holds = title_field(body)
            .zip(title_hash(body))
            .is_none_or(|(title, hash)| hash_of_title(&body[title]).as_bytes() == hash);
        let holds = title_holds && self.after(body) == claimed;
        *self = claimed;
        holds
    }

    /// Whether the line's title has been overwritten.
    pub fn is_title_erased(line: &[u8]) -> bool {
        match split(line) {
            Some((body, _)) if title_hash(body).is_some() => title_field(body).is_none(),
            // Release 0.1.0 wrote no hash, and no spaces between fields.
            _ => memchr::memmem::find(line, b"           ,\"").is_some(),
        }
    }

    fn after(self, body: &[u8]) -> Self {
        let mut hash = Sha256::new().chain_update(self.0);
        match title_hash(body).and_then(|_| title_field(body)) {
            Some(title) => {
                hash.update(&body[..title.start]);
                for chunk in body[title.clone()].chunks(64) {
                    hash.update(&[b' '; 64][..chunk.len()]);
                }
                hash.update(&body[title.end..]);
            }
            None => hash.update(body),
        }
        let hash = hash.finalize();
        Self(std::array::from_fn(|index| hash[index]))
    }
}

impl std::fmt::Display for Chain {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&const_hex::encode(self.0))
    }
}

pub(crate) fn write_unlinked(line: &Line, out: &mut Vec<u8>) {
    let start = out.len();
    serde_json::to_writer(&mut *out, &line.bounded()).expect("a line has only string keys");
    out.pop();
    if let Some(title) = line.title.as_ref().and_then(|_| title_field(&out[start..])) {
        let hash = hash_of_title(&out[start..][title]);
        for part in [TITLE_HASH, hash.as_bytes(), b"\""] {
            out.extend_from_slice(part);
        }
    }
    for part in [FIELD, BLANK_LINK, END, b"\n"] {
        out.extend_from_slice(part);
    }
}

/// The bytes of a line's title field, from the comma before it. Within a string, its quotes would be escaped.
pub(crate) fn title_field(line: &[u8]) -> Option<Range<usize>> {
    static FINDER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(TITLE));
    let start = FINDER.find(line)?;
    let mut at = start + TITLE.len();
    loop {
        at += memchr::memchr2(b'"', b'\\', line.get(at..)?)?;
        if line[at] == b'"' {
            return Some(start..at + 1);
        }
        at += 2;
    }
}

/// The hash of the title's field, which is the last field before the link.
fn title_hash(body: &[u8]) -> Option<&[u8; 32]> {
    let (rest, hash) = body.strip_suffix(b"\"")?.split_last_chunk()?;
    rest.ends_with(TITLE_HASH).then_some(hash)
}

fn hash_of_title(field: &[u8]) -> String {
    const_hex::encode(&Sha256::digest(field)[..16])
}

fn split(line: &[u8]) -> Option<(&[u8], Chain)> {
    let (rest, link) = line.strip_suffix(END)?.split_last_chunk::<32>()?;
    Some((rest.strip_suffix(FIELD)?, Chain(const_hex::decode_to_array(link).ok()?)))
}
