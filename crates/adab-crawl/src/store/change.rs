//! What one step of a crawl adds to the log, the archive and the state. It is written whole or not at all.

use std::sync::Arc;

use adab_folder::Line;
use adab_policy::{Pace, Stop, fingerprint};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::stop_causes::StopCauses;
use super::{FoundBy, RecordKey, Task};
use crate::{Error, HostProblem};

#[derive(Default)]
pub(crate) struct Change {
    pub(crate) lines: Vec<Line>,
    /// The text of a [`Batch`](crate::Batch), which goes before `lines`.
    pub(crate) unlinked: Vec<u8>,
    /// Finished WARC records.
    pub(crate) records: Vec<u8>,
    /// Hosts whose state is stored as it is at the commit, so that an older state never overwrites a newer.
    pub(crate) hosts: Vec<Arc<SharedState>>,
    pub(crate) settled: Vec<Settled>,
    pub(crate) found: Vec<Task>,
    pub(crate) seeds: Vec<SeedChunk>,
    pub(crate) roots: Vec<i64>,
    pub(crate) state_records: Vec<(RecordKey, Record)>,
}

impl Change {
    pub(crate) fn logging(line: Line, host: &Arc<SharedState>) -> Self {
        Self { lines: vec![line], hosts: vec![host.clone()], ..Self::default() }
    }

    pub(crate) fn recording(key: RecordKey, value: &impl Serialize) -> Self {
        Self { state_records: vec![(key, Record::new(value, Vec::new()))], ..Self::default() }
    }
}

/// A task that leaves the queue, or its place in it.
pub(crate) struct Settled {
    /// With its `previous` brought up to date.
    pub(crate) task: Task,
    pub(crate) fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Done,
    /// An image was kept. It is judged again if a page that refuses AI use of its images turns out to link to it.
    KeptImage,
    /// It is queued again at this time, or when the options change or a shorter way to it is found.
    SetAside(Timestamp),
    /// A stop kept it from being requested, so it comes first in the next run.
    KeptWaiting,
    /// It stays queued, at this later rank.
    Postponed(i64),
}

/// The `fate` column. The stores' SQL spells these numbers out, since their partial indexes match only literals.
#[derive(Clone, Copy)]
enum StoredFate {
    Queued = 0,
    Done = 1,
    SetAside = 2,
    KeptImage = 3,
}

/// A settlement as both stores keep it.
#[derive(Serialize)]
pub(super) struct SettledRow {
    pub(super) host: i64,
    pub(super) key: i64,
    pub(super) fate: i64,
    pub(super) no_image_ai: bool,
    pub(super) due: Option<i64>,
    /// Its rank in the next run's queue, where that differs.
    pub(super) rank: Option<i64>,
    pub(super) previous: Option<String>,
}

impl Settled {
    pub(super) fn row(&self) -> SettledRow {
        let task = &self.task;
        let (fate, due) = match self.fate {
            Fate::Postponed(_) => (StoredFate::Queued, None),
            Fate::Done | Fate::KeptWaiting => (StoredFate::Done, None),
            Fate::SetAside(until) => (StoredFate::SetAside, Some(until.as_microsecond())),
            Fate::KeptImage => (StoredFate::KeptImage, None),
        };
        let rank = match (self.fate, task.previous.as_deref()) {
            (Fate::Postponed(rank), _) => Some(rank),
            // Sitemaps go first, for their `lastmod`.
            _ if task.found_by == FoundBy::Sitemap => Some(0),
            (Fate::KeptWaiting, Some(_)) => Some(Task::FIRST),
            (_, Some(previous)) => Some(previous.rank()),
            // The next run decides afresh whether it is like a URL that caused a stop.
            (_, None) if task.rank >= Task::LIKE_STOP_CAUSE => {
                Some(task.rank % Task::LIKE_STOP_CAUSE)
            }
            (_, None) => None,
        };
        SettledRow {
            host: fingerprint(task.host()),
            key: task.key.0,
            fate: fate as i64,
            no_image_ai: task.no_image_ai,
            due,
            rank,
            previous: task.previous.as_ref().map(to_json),
        }
    }
}

/// Some of one host's seeds, a URL a line. They join the frontier only when the host is visited, so that reading a
/// list of any size is one pass of appends.
pub(crate) struct SeedChunk {
    pub(crate) host: String,
    pub(crate) urls: String,
}

impl SeedChunk {
    pub(super) fn tasks(urls: &str) -> impl Iterator<Item = Task> {
        urls.lines().filter_map(|url| Some(Task::new(url.parse().ok()?, FoundBy::Seed, 0)))
    }
}

/// A JSON value under a key, with some bytes beside it.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) json: String,
    pub(crate) bytes: Vec<u8>,
}

impl Record {
    pub(crate) fn new(value: &impl Serialize, bytes: Vec<u8>) -> Self {
        Self { json: to_json(value), bytes }
    }

    pub(crate) fn value<T: DeserializeOwned>(&self) -> Result<T, Error> {
        from_json(&self.json)
    }
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored values have only string keys")
}

pub(super) fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    serde_json::from_str(json)
        .map_err(|error| Error::State(format!("a stored value is damaged: {error}")))
}

pub(crate) struct SharedState {
    pub(crate) name: String,
    pub(crate) state: Mutex<HostState>,
}

/// What must hold for a host across resumes and workers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HostState {
    pub(crate) pace: Pace,
    pub(crate) run: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stop: Option<Stop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "trouble")]
    pub(crate) problem: Option<HostProblem>,
    /// The pages and sitemaps requested in this run, apart from seeds and sitemap entries.
    pub(crate) linked_pages: u64,
    /// Whether any page of its site is known to have been kept, which may hold the text of one that is refused (U17).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_kept_page: bool,
    /// Whether any of its pages was ever dropped without fingerprints.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_unread_pages: bool,
    /// How many of its pages this process has fingerprinted.
    #[serde(skip)]
    pub(crate) fingerprinted_pages: u32,
    #[serde(skip_serializing_if = "StopCauses::is_empty")]
    pub(crate) stop_causes: StopCauses,
}

impl HostState {
    /// Stops last until their run ends (S6). The pace carries on.
    pub(crate) fn enter_run(&mut self, run: u32) {
        if self.run != run {
            self.pace.begin_run();
            let Self { pace, stop, mut stop_causes, has_kept_page, has_unread_pages, .. } =
                std::mem::take(self);
            if let Some(stop) = stop {
                stop_causes.add(&stop);
            }
            *self =
                Self { pace, run, stop_causes, has_kept_page, has_unread_pages, ..Self::default() };
        }
    }

    /// Takes in the state that another worker left, of the same run.
    pub(crate) fn merge(&mut self, other: Self) {
        self.pace.merge(other.pace);
        self.stop = other.stop.or(self.stop.take());
        self.problem = self.problem.take().or(other.problem);
        self.linked_pages = self.linked_pages.max(other.linked_pages);
        self.has_kept_page |= other.has_kept_page;
        self.has_unread_pages |= other.has_unread_pages;
        self.stop_causes = other.stop_causes;
    }

    /// The run in which the host is stopped or in trouble, if it is.
    pub(super) fn troubled_in(&self) -> Option<u32> {
        (self.stop.is_some() || self.problem.is_some()).then_some(self.run)
    }

    pub(super) fn into_problem(self, host: String) -> Option<HostProblem> {
        let stopped = |stop: Stop| HostProblem {
            host,
            rule: Some(stop.rule),
            url: stop.url,
            evidence: stop.evidence,
            retry_at: None,
            failed_at: None,
        };
        self.stop.map(stopped).or(self.problem)
    }
}
