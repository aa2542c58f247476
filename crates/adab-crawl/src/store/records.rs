//! The values of the records that can also be worked out from the log.

use adab_folder::Line;
use adab_policy::{Answer, Validators};
use serde::{Deserialize, Serialize};

/// The answer to a request for robots.txt, tdmrep.json or a policy. The record's bytes are what was kept of its body.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredAnswer {
    pub(crate) answer: Answer,
}

/// What is known of a listed URL.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FileState {
    /// The version that the saved or partial file is of.
    pub(crate) validators: Option<Validators>,
    pub(crate) length: Option<u64>,
    /// The line that recorded it, once it is saved.
    pub(crate) saved: Option<Line>,
}
