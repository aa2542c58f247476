//! A dataset's rows, as the three passes see them.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use adab_folder::{Description, Line, Outcome};
use adab_policy::{Decision, Limit, Rule, Signal};
use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Progress, Stage};

/// What an archive knows of a row besides its URL.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Past {
    pub(crate) fetched_at: Option<Timestamp>,
    /// The signals that came with the response.
    pub(crate) signals: Vec<Signal>,
    /// The limit that kept those signals from being read.
    pub(crate) limit: Option<String>,
    /// Whether its content is refused or taken down at another URL of the crawl.
    pub(crate) is_copy: bool,
    /// The archive that it was found in.
    pub(crate) source_file: Option<String>,
    /// Whether that marks it as cut short.
    pub(crate) truncated: bool,
    /// Whether it is a page whose text could turn up in others.
    pub(crate) has_text: bool,
    /// Its content, where that is a page in an archive.
    pub(crate) description: Option<Description>,
    /// Its line in a crawl's log.
    pub(crate) record: Option<Box<Line>>,
}

impl Past {
    /// From a response's signals, or the limit that it is past.
    pub(crate) fn of(signals: Result<Vec<Signal>, Limit>) -> Self {
        match signals {
            Ok(signals) => Self { signals, ..Self::default() },
            Err(limit) => Self { limit: Some(limit.name().to_owned()), ..Self::default() },
        }
    }

    /// Whether it is a capture that is not kept and whose text must stay out of its site's other pages (U17).
    pub(crate) fn needs_fingerprints(&self, line: &Line) -> bool {
        let is_refusal = matches!(line.rule, Rule::RobotsDisallow | Rule::Takedown)
            || line.rule.is_usage_signal();
        self.has_text && is_refusal && line.decision != Decision::Fetch
    }

    /// Ties today's line to the capture, and to its content if that is kept.
    pub(crate) fn describe(&self, line: &mut Line) {
        line.fetched_at = self.fetched_at;
        line.source_file.clone_from(&self.source_file);
        line.truncated = self.truncated;
        if let Some(description) = &self.description
            && line.decision <= Decision::IndexOnly
        {
            line.keep_unchanged(description.clone(), self.fetched_at);
            let is_kept = line.decision == Decision::Fetch;
            line.outcome = if is_kept { Outcome::NotModified } else { Outcome::Indexed };
        }
        let Some(record) = self.record.as_deref().cloned() else { return };
        let description = record.description();
        (line.kind, line.offered_by, line.registered_by) =
            (record.kind, record.offered_by, record.registered_by);
        if line.decision == Decision::Fetch {
            line.outcome = Outcome::NotModified;
            line.keep_unchanged(description, self.fetched_at);
            (line.warc, line.rendered, line.file) = (record.warc, record.rendered, record.file);
            line.missing = record.missing;
        }
    }
}

/// The same for URLs of one host, as they are usually written. It only shares out work, so it need not be exact.
pub(crate) fn host_key(url: &str) -> u64 {
    key_of(host_part(url))
}

pub(crate) fn host_part(url: &str) -> &str {
    let rest = url.split_once('/').map_or(url, |(_, rest)| rest.trim_start_matches('/'));
    let end = rest.bytes().position(|byte| matches!(byte, b'/' | b':' | b'?' | b'#'));
    &rest[..end.unwrap_or(rest.len())]
}

/// A key that lasts as long as the process.
pub(crate) fn key_of(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Which rows are kept, by their number in the whole dataset.
pub(crate) struct KeptRows(Vec<AtomicU64>);

impl KeptRows {
    pub(crate) fn none_of(rows: u64) -> Self {
        Self((0..rows.div_ceil(64)).map(|_| AtomicU64::new(0)).collect())
    }

    pub(crate) fn add(&self, row: u64) {
        self.0[(row / 64) as usize].fetch_or(1 << (row % 64), Ordering::Relaxed);
    }

    pub(crate) fn contains(&self, row: u64) -> bool {
        let word = self.0.get((row / 64) as usize);
        word.is_some_and(|word| word.load(Ordering::Relaxed) >> (row % 64) & 1 == 1)
    }

    /// Says of each row in turn whether it is kept.
    pub(crate) fn in_order(&self, rows: u64, progress: &Progress) -> impl FnMut() -> bool {
        progress.begin(Stage::Writing, rows);
        let mut next = 0u64;
        move || {
            let row = next;
            next += 1;
            progress.add(1);
            self.contains(row)
        }
    }
}
