//! Where the log first says that a URL is taken down (U12).

use adab_folder::Line;
use adab_policy::{Rule, fingerprint};
use foldhash::HashMap;
use jiff::Timestamp;

#[derive(Default)]
pub(super) struct TakedownLines(HashMap<i64, First>);

struct First {
    folder: usize,
    number: u64,
    time: Timestamp,
}

impl TakedownLines {
    pub(super) fn add(&mut self, line: &Line, folder: usize, number: u64) {
        if line.rule == Rule::Takedown {
            let first = First { folder, number, time: line.time };
            self.0.entry(fingerprint(&line.url)).or_insert(first);
        }
    }

    /// Whether this line's request was sent after its URL had been taken down.
    pub(super) fn precede(&self, line: &Line, folder: usize, number: u64) -> bool {
        let Some(sent_at) = line.sent_at.filter(|_| !self.0.is_empty()) else { return false };
        self.0.get(&fingerprint(&line.url)).is_some_and(|first| match first.folder == folder {
            true => first.number < number,
            false => first.time < sent_at,
        })
    }
}
