//! What a crawl came to.

use adab_folder::{HostProblem, Outcome, Tally};
use serde::Serialize;

/// The result of one process's work.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// What it logged.
    #[serde(flatten)]
    pub tally: Tally,
    /// The hosts that are stopped or cannot be crawled, in the whole run.
    pub troubles: Vec<HostProblem>,
    /// Whether nothing is left to do. Otherwise the same command goes on.
    pub finished: bool,
    /// What was down on our side, where that ended the process before its work was done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outage: Option<&'static str>,
    /// Whether the run was under way before this process.
    pub resumed: bool,
}

impl Summary {
    /// How many pages and files were kept.
    pub fn stored(&self) -> u64 {
        self.tally.count(Outcome::Stored)
    }
}
