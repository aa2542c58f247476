//! `settings.jsonl`: a line for each time that a crawl was started in the folder.

use std::sync::Arc;

use adab_policy::{Policy, Scope, sha256_hex};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Remembered;

/// The version of the folder's format: its log, archive, settings, takedowns and state.
pub const FORMAT: u32 = 1;

/// The settings of one start. Log lines name them by the hash of their line, so an edit to them shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// See [`FORMAT`].
    pub format: u32,
    /// The release of adab.
    pub version: String,
    /// When the process started.
    pub started_at: Timestamp,
    /// The run, from 1. Stops last until it ends; `--refresh` begins the next.
    pub run: u32,
    /// The worker's name.
    pub worker: Arc<str>,
    /// Whether the frontier is shared with other workers, so that the folder has no state of its own.
    #[serde(default)]
    pub fleet: bool,
    /// The same for all workers of a fleet's crawl. Settings of release 0.1 lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet_id: Option<String>,
    /// Whether the output is uploaded, and the state left behind.
    #[serde(default)]
    pub uploaded: bool,
    /// Whether the folder is shared by clients that keep no pages, each with its own token and purpose.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    /// What decisions depend on.
    pub policy: Policy,
    /// What bounds the crawl. Settings of release 0.1 lack it, and the options too.
    #[serde(default, flatten)]
    pub bounds: Option<Bounds>,
    /// The options that the next run keeps unless it gives others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<Remembered>,
    /// The hash of these settings' line.
    #[serde(skip)]
    pub id: Arc<str>,
}

/// What the operator lets a crawl take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// Where links may lead.
    pub scope: Scope,
    /// The most link steps from a seed.
    pub depth: u32,
    /// The patterns of `--include`.
    pub include: Vec<String>,
    /// The patterns of `--exclude`.
    pub exclude: Vec<String>,
    /// The block lists.
    pub blocklists: Vec<NamedList>,
}

/// A block list, as it was when a process started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedList {
    /// Its absolute path.
    pub name: String,
    /// The SHA-256 of the file, unless it was a pipe.
    pub sha256: Option<String>,
}

impl NamedList {
    /// Whether it is the same list, though it may have been edited or moved.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name || (self.sha256.is_some() && self.sha256 == other.sha256)
    }
}

impl Settings {
    /// The settings of a start by this release.
    pub fn new(policy: Policy, worker: &str, run: u32, started_at: Timestamp) -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        let settings = Self {
            format: FORMAT,
            version,
            started_at,
            run,
            worker: worker.into(),
            fleet: false,
            fleet_id: None,
            uploaded: false,
            shared: false,
            policy,
            bounds: None,
            options: None,
            id: Arc::default(),
        };
        settings.kept(false, false)
    }

    /// These settings, for a worker whose frontier is shared or whose output is uploaded.
    #[must_use]
    pub fn kept(self, fleet: bool, uploaded: bool) -> Self {
        let settings = Self { fleet, uploaded, ..self };
        let line = serde_json::to_string(&settings).expect("settings have only string keys");
        settings.identified_by(&line)
    }

    pub(crate) fn identified_by(self, line: &str) -> Self {
        Self { id: sha256_hex(line.as_bytes())[..16].into(), ..self }
    }
}
