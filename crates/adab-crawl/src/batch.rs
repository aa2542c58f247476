//! Decisions that a client's caller has made, on their way to the log.

use adab_folder::{Line, Unlinked};

use crate::Tally;

/// Lines for [`Client::log`](crate::Client::log). Filling it does most of the writer's work, on the caller's thread.
#[derive(Default)]
pub struct Batch {
    pub(crate) lines: Unlinked,
    pub(crate) tally: Tally,
}

impl Batch {
    /// Adds a line, and leaves it as it was.
    pub fn push(&mut self, line: &mut Line) {
        self.tally.add(line);
        self.lines.push(line);
    }

    /// The bytes that its lines take in the log.
    pub fn size(&self) -> usize {
        self.lines.size()
    }
}

impl From<Vec<Line>> for Batch {
    fn from(lines: Vec<Line>) -> Self {
        let mut batch = Self::default();
        lines.into_iter().for_each(|mut line| batch.push(&mut line));
        batch
    }
}
