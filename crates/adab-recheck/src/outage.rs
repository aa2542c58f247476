//! Keeps the rows that an earlier run allowed while their hosts cannot be asked (U16).

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use adab_folder::{Folder, FolderError, Kind, LONGEST_OUTAGE, Line, Log, is_outage};
use adab_policy::signals::name;
use adab_policy::{AsUrl, Decision, Policy, Rule, Source, judge};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::logged::subject;

/// The rows that were allowed when their hosts last answered.
pub(crate) struct Outage {
    /// The log as it was before this run.
    log: Log,
    /// For each such row, when it first could not be checked. A run that can ask every host never reads it.
    allowed: OnceLock<HashMap<u64, Option<Timestamp>>>,
    kept: AtomicU64,
    expired: AtomicU64,
}

#[derive(Deserialize)]
struct Fields<'a> {
    time: Timestamp,
    #[serde(borrow)]
    url: Cow<'a, str>,
    kind: Kind,
    decision: Decision,
    rule: Rule,
    signals: Vec<IgnoredAny>,
    fetched_at: Option<Timestamp>,
}

/// Whether a line says nothing of its row. That of a host which asks for time has signals if its files refuse the row.
fn is_unchecked(rule: Rule, decision: Decision, has_signals: bool) -> bool {
    is_outage(rule) && !(decision == Decision::Stopped && has_signals)
}

/// Whether nothing but an outage keeps a line from allowing its row.
pub(crate) fn is_only_unchecked(line: &Line, url: &dyn AsUrl, policy: &Policy) -> bool {
    if !is_unchecked(line.rule, line.decision, !line.signals.is_empty()) {
        return false;
    }
    // Today's robots.txt still counts where only tdmrep.json is missing.
    let mut signals = line.signals.clone();
    signals.retain(|it| it.source != Source::Tdmrep || it.name != name::UNAVAILABLE);
    judge(&signals, url, policy, line.time).get(policy.purpose).decision == Decision::Fetch
}

impl Outage {
    pub(crate) fn before_run(folder: &Folder) -> Result<Self, FolderError> {
        let (kept, expired) = Default::default();
        Ok(Self { log: folder.log()?, allowed: OnceLock::new(), kept, expired })
    }

    /// Whether a row stays although today's line does not allow it.
    pub(crate) fn keeps(&self, line: &Line, url: &dyn AsUrl, policy: &Policy) -> bool {
        if !is_only_unchecked(line, url, policy) {
            return false;
        }
        // A log that cannot be read has ended the run before this.
        let allowed = self.allowed.get_or_init(|| self.read().unwrap_or_default());
        let Some(since) = allowed.get(&subject(&line.url, line.fetched_at)) else { return false };
        let lasted = line.time.duration_since(since.unwrap_or(line.time)).unsigned_abs();
        let stays = lasted < LONGEST_OUTAGE;
        let count = if stays { &self.kept } else { &self.expired };
        count.fetch_add(1, Ordering::Relaxed);
        stays
    }

    /// How many rows have stayed.
    pub(crate) fn kept(&self) -> u64 {
        self.kept.load(Ordering::Relaxed)
    }

    /// How many rows have gone unchecked for too long to stay.
    pub(crate) fn expired(&self) -> u64 {
        self.expired.load(Ordering::Relaxed)
    }

    fn read(&self) -> Result<HashMap<u64, Option<Timestamp>>, FolderError> {
        let mut log = self.log.reopen()?;
        let mut allowed = HashMap::default();
        while let Some(raw) = log.next_raw()? {
            let line: Fields<'_> = raw.parse()?;
            if !line.kind.is_content() {
                continue;
            }
            let subject = subject(&line.url, line.fetched_at);
            if line.decision == Decision::Fetch {
                allowed.insert(subject, None);
            } else if !is_unchecked(line.rule, line.decision, !line.signals.is_empty()) {
                allowed.remove(&subject);
            } else if let Some(since) = allowed.get_mut(&subject) {
                since.get_or_insert(line.time);
            }
        }
        Ok(allowed)
    }
}
