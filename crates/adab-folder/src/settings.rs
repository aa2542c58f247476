//! `settings.jsonl`: a line for each time that a crawl was started in the folder.

use std::sync::Arc;

use adab_policy::{Policy, sha256_hex};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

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
    /// Whether the output is uploaded, and the state left behind.
    #[serde(default)]
    pub uploaded: bool,
    /// What decisions depend on.
    pub policy: Policy,
    /// The hash of these settings' line.
    #[serde(skip)]
    pub id: Arc<str>,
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
            uploaded: false,
            policy,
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
