//! Keeps the rows that an earlier run allowed while their hosts cannot be asked (U16).

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use adab_folder::{Folder, FolderError, Kind, LONGEST_OUTAGE, Line, Log, is_outage};
use adab_policy::signals::{is_unread, name};
use adab_policy::{AsUrl, Decision, Policy, Signal, Source, judge};
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Deserialize;
use url::Url;

use crate::logged::subject;

/// The rows that were allowed when their hosts last answered.
pub(crate) struct Outage {
    /// The log as it was before this run.
    log: Log,
    /// A run that can ask every host never reads them.
    allowed: OnceLock<HashMap<u64, Allowed>>,
    kept: AtomicU64,
    expired: AtomicU64,
}

/// A row that its site allowed.
struct Allowed {
    /// When it first could not be checked since.
    unchecked_since: Option<Timestamp>,
    /// What the policies and licences that it depends on said then.
    terms: Box<[Signal]>,
}

#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(borrow)]
    url: Cow<'a, str>,
    kind: Kind,
    decision: Decision,
    signals: Vec<Signal>,
    fetched_at: Option<Timestamp>,
}

/// Whether some answer is missing from a line. That of a host which asks for time has signals if its files refuse the row.
fn lacks_an_answer(line: &Line) -> bool {
    let is_refused_meanwhile = line.decision == Decision::Stopped && !line.signals.is_empty();
    (is_outage(line.rule) && !is_refused_meanwhile) || line.failed_at.is_some()
}

/// Whether nothing but an outage keeps a line from allowing its row. Earlier terms stand in for those that did not come.
pub(crate) fn is_only_unchecked(
    line: &Line,
    url: &dyn AsUrl,
    policy: &Policy,
    earlier_terms: &[Signal],
) -> bool {
    if !lacks_an_answer(line) {
        return false;
    }
    // The files that did come still count.
    let mut signals = line.signals.clone();
    signals.retain(|it| it.source != Source::Tdmrep || it.name != name::UNAVAILABLE);
    if line.failed_at.is_some() {
        for unread in signals.iter_mut().filter(|signal| is_unread(signal)) {
            if let Some(earlier) = earlier_terms.iter().find(|terms| terms.url == unread.url) {
                unread.clone_from(earlier);
            }
        }
    }
    judge(&signals, url, policy, line.time).get(policy.purpose).decision == Decision::Fetch
}

impl Outage {
    pub(crate) fn before_run(folder: &Folder) -> Result<Self, FolderError> {
        let (kept, expired) = Default::default();
        Ok(Self { log: folder.log()?, allowed: OnceLock::new(), kept, expired })
    }

    /// Whether a row stays although today's line does not allow it.
    pub(crate) fn keeps(&self, line: &Line, url: &dyn AsUrl, policy: &Policy) -> bool {
        if !lacks_an_answer(line) {
            return false;
        }
        // A log that cannot be read has ended the run before this.
        let allowed = self.allowed.get_or_init(|| self.read(policy).unwrap_or_default());
        let Some(row) = allowed.get(&subject(&line.url, line.fetched_at)) else { return false };
        if !is_only_unchecked(line, url, policy, &row.terms) {
            return false;
        }
        let since = row.unchecked_since.unwrap_or(line.time);
        let lasted = line.time.duration_since(since).unsigned_abs();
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

    fn read(&self, policy: &Policy) -> Result<HashMap<u64, Allowed>, FolderError> {
        let mut log = self.log.reopen()?;
        let mut allowed = HashMap::default();
        while let Some(raw) = log.next_raw()? {
            let line: Fields<'_> = raw.parse()?;
            if !line.kind.is_content() {
                continue;
            }
            let subject = subject(&line.url, line.fetched_at);
            if line.decision == Decision::Fetch {
                let terms = line.signals.into_iter().filter(|it| it.source == Source::Policy);
                allowed.insert(subject, Allowed { unchecked_since: None, terms: terms.collect() });
            } else if let Some(row) = allowed.get_mut(&subject) {
                let line: Line = raw.parse()?;
                let url = Url::parse(&line.url);
                if url.is_ok_and(|url| is_only_unchecked(&line, &url, policy, &row.terms)) {
                    row.unchecked_since.get_or_insert(line.time);
                } else {
                    allowed.remove(&subject);
                }
            }
        }
        Ok(allowed)
    }
}
