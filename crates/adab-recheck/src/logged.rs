//! What the log already says, so that a second run adds only what is missing or has changed.
//!
//! The log itself is the record of progress: nothing else could be in step with it after a kill.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, Ordering};

use adab_folder::{Folder, Kind, Line, Place};
use adab_policy::{DOCUMENT_LIFE, Rule, Uses};
use jiff::Timestamp;
use serde::Deserialize;

use crate::Error;
use crate::row::key_of;

/// The standing decisions of the last 24 hours, in 17 bytes a line.
pub(crate) struct Logged {
    /// In the order of their subjects.
    latest: Vec<Latest>,
    /// Where each [`bucket`] begins. Subjects are hashes, so a bucket has about four.
    buckets: Vec<u32>,
    /// Whether any line is about a file that decisions rest on.
    pub(crate) has_documents: bool,
}

struct Latest {
    subject: u64,
    verdict: u32,
    /// How many lines in a row gave it, less those that have been claimed. While the log is read, the line's number.
    lines: AtomicU32,
}

#[derive(Deserialize)]
struct Fields<'a> {
    time: Timestamp,
    #[serde(borrow)]
    url: Cow<'a, str>,
    kind: Kind,
    rule: Rule,
    uses: Uses,
    fetched_at: Option<Timestamp>,
    warc: Option<Place>,
}

/// An archive may hold several captures of a URL, each with its own decision.
pub(crate) fn subject(url: &str, fetched_at: Option<Timestamp>) -> u64 {
    key_of((url, fetched_at.map(Timestamp::as_microsecond)))
}

/// A capture whose copy has moved needs a new line too.
fn verdict(rule: Rule, uses: Uses, place: Option<&Place>) -> u32 {
    u32::from_le_bytes([rule as u8, uses.train as u8, uses.search as u8, uses.ai_input as u8])
        ^ place.map_or(0, |place| key_of(&place.file) as u32)
}

fn bucket(subject: u64, buckets: usize) -> usize {
    ((u128::from(subject) * buckets as u128) >> 64) as usize
}

impl Logged {
    pub(crate) fn read(folder: &Folder, now: Timestamp) -> Result<Self, Error> {
        let since = now.checked_sub(DOCUMENT_LIFE).unwrap_or(Timestamp::MIN);
        let (mut log, mut all) = (folder.log()?, Vec::new());
        let mut has_documents = false;
        while let Some(raw) = log.next_raw()? {
            let line: Fields<'_> = raw.parse()?;
            has_documents |= line.kind.document().is_some();
            if (line.kind.is_content() || line.kind == Kind::Item) && line.time > since {
                all.push(Latest {
                    subject: subject(&line.url, line.fetched_at),
                    verdict: verdict(line.rule, line.uses, line.warc.as_ref()),
                    lines: (all.len() as u32).into(),
                });
            }
        }
        all.sort_unstable_by_key(|line| (line.subject, line.lines.load(Ordering::Relaxed)));
        all.iter_mut().for_each(|line| line.lines = 1.into());
        all.dedup_by(|later, latest| {
            let is_same = later.subject == latest.subject;
            if is_same && later.verdict == latest.verdict {
                *latest.lines.get_mut() += 1;
            } else if is_same {
                std::mem::swap(later, latest);
            }
            is_same
        });
        let mut buckets = vec![all.len() as u32; all.len() / 4 + 1];
        for (index, latest) in all.iter().enumerate().rev() {
            let bucket = bucket(latest.subject, buckets.len());
            buckets[bucket] = index as u32;
        }
        Ok(Self { latest: all, buckets, has_documents })
    }

    /// Whether the log holds this decision already. Each of its lines answers for one row.
    pub(crate) fn claim(&self, line: &Line) -> bool {
        let subject = subject(&line.url, line.fetched_at);
        let start = self.buckets[bucket(subject, self.buckets.len())] as usize;
        let found = self.latest[start..].iter().find(|latest| latest.subject >= subject);
        found.filter(|latest| latest.subject == subject).is_some_and(|latest| {
            let Latest { verdict: logged, lines, .. } = latest;
            let take_one = |lines: u32| lines.checked_sub(1);
            *logged == verdict(line.rule, line.uses, line.warc.as_ref())
                && lines.try_update(Ordering::Relaxed, Ordering::Relaxed, take_one).is_ok()
        })
    }
}
