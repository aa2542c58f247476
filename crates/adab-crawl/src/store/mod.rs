//! The crawl's durable state: the frontier, each host's pace, and the documents in force.
//!
//! It holds URLs, titles, hashes and signals, and never a page's content.

mod change;
mod postgres;
mod sqlite;
mod task;

use adab_folder::Target;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use self::change::{Change, Fate, HostState, Record, SeedChunk, Settled, SharedState};
pub use self::postgres::{Database, share_takedowns};
pub(crate) use self::postgres::{Joining, Lease, Postgres};
pub(crate) use self::sqlite::Sqlite;
use self::task::TaskRow;
pub(crate) use self::task::{FoundBy, Previous, Route, Task};
use crate::{Error, HostProblem};

/// Where the state lives. The writer's thread is its only user.
pub(crate) trait Store: Send {
    /// Applies the changes in one transaction. Their lines start at this byte of the log.
    fn commit(&mut self, changes: &[Change], logged_at: u64) -> Result<(), Error>;

    /// Makes the commits so far outlast a power cut, where they do not by themselves.
    fn sync(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Frees the room of the robots.txt files, TDMRep files and policies that were fetched before this time.
    fn forget_documents(&mut self, _before: Timestamp) -> Result<(), Error> {
        Ok(())
    }

    fn record(&mut self, key: &str) -> Result<Option<Record>, Error>;

    fn host(&mut self, name: &str) -> Result<Option<HostState>, Error>;

    /// Whether [`Store::lease`] may have something new.
    fn has_ready_hosts(&self) -> bool;

    /// Hands out up to `most` hosts that have work and that nobody else holds.
    fn lease(&mut self, most: usize) -> Result<Vec<String>, Error>;

    /// A leased host's next tasks, in order. They stay queued until they are settled. None ends the lease.
    fn next_tasks(&mut self, host: &str, most: usize) -> Result<Vec<Task>, Error>;

    /// Ends the lease of a host that has stopped answering. Its URLs stay queued for a later process.
    fn park(&mut self, _host: &str) -> Result<(), Error> {
        Ok(())
    }

    /// Whether any URL is still queued.
    fn has_work(&mut self) -> Result<bool, Error>;

    /// The URL that a duplicate key was first seen as.
    fn url_of(&mut self, host: &str, key: i64) -> Result<Option<String>, Error>;

    /// What has been stored since the last call that every worker must know.
    fn updates(&mut self) -> Result<Updates, Error>;

    fn requeue(&mut self, which: Requeue) -> Result<(), Error>;

    /// The hosts that are stopped or cannot be crawled in this run.
    fn troubles(&mut self, run: u32) -> Result<Vec<HostProblem>, Error>;

    /// Records that the process leaves with no request in flight.
    fn ended_tidily(&mut self) {}

    /// The store as a fleet's, if it is one.
    fn fleet(&mut self) -> Option<&mut Postgres> {
        None
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Updates {
    /// Of the scope.
    pub(crate) roots: Vec<i64>,
    pub(crate) takedowns: Vec<Target>,
}

/// Which settled URLs are queued again.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Requeue {
    /// Those set aside until this time or earlier.
    Due(Timestamp),
    /// All, for a new run.
    Everything,
    /// Those logged at or after this byte, which a power cut has lost. Records about URLs from then on, whose keys
    /// hold a blank, are dropped.
    LoggedFrom(u64),
}
