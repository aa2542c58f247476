//! The crawl's durable state: the frontier, each host's pace, and the documents in force.
//!
//! It holds URLs, titles, hashes and signals, and never a page's content.

mod change;
mod keys;
mod postgres;
mod queries;
mod records;
mod sqlite;
mod stop_causes;
mod task;
mod unread;

use std::sync::Arc;

use adab_folder::Target;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use self::change::{Change, Fate, HostState, Record, SeedChunk, Settled, SharedState};
pub(crate) use self::keys::{RecordKey, TaskKey};
pub(crate) use self::postgres::{Joining, Lease, Postgres};
pub use self::postgres::{forget_pages, share_takedowns};
pub(crate) use self::records::{FileState, StoredAnswer};
pub(crate) use self::sqlite::Sqlite;
use self::task::TaskRow;
pub(crate) use self::task::{FoundBy, Previous, Route, Task};
pub(crate) use self::unread::Mark;
use crate::{Error, HostProblem};

/// The most hosts that are visited at once. At the default delay, they allow over 3,000 pages a second.
pub(crate) const MOST_VISITS: usize = 10_000;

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

    fn record(&mut self, key: &RecordKey) -> Result<Option<Record>, Error>;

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

    /// Ends the lease of a host that this worker cannot reach, so that another can take it at once.
    fn give_back(&mut self, _host: &str) {}

    /// Counts the queued URLs and the seeds. It takes time in proportion to them.
    fn queue_size(&mut self) -> Result<QueueSize, Error>;

    /// Whether any URL is still queued.
    fn has_work(&mut self) -> Result<bool, Error>;

    /// The task with this key, whether it is queued or settled.
    fn task(&mut self, host: &str, key: TaskKey) -> Result<Option<Task>, Error>;

    /// What has been stored since the last call that every worker must know.
    fn updates(&mut self) -> Result<Updates, Error>;

    fn requeue(&mut self, which: Requeue) -> Result<(), Error>;

    /// Some of the hosts that have a mark, in the order of their ids, from after this one.
    fn marked_hosts(&mut self, mark: Mark, after: i64) -> Result<Vec<String>, Error>;

    /// Works the hosts' marks out from all their pages.
    fn mark_hosts(&mut self) -> Result<(), Error>;

    /// Queues a host's refused pages that have no fingerprints, and returns whether there were any.
    fn ask_again(&mut self, host: &str) -> Result<bool, Error>;

    /// The hosts that are stopped or cannot be crawled in this run.
    fn troubles(&mut self, run: u32) -> Result<Vec<HostProblem>, Error>;

    /// Records that the process leaves with no request in flight.
    fn ended_tidily(&mut self) {}

    /// The worker's place in a fleet. The methods that follow have something to do only where there is one.
    fn lease_on_hosts(&self) -> Option<Arc<Lease>> {
        None
    }

    /// Tells the other workers of this one's takedowns, and lets the next worker join.
    fn started(&mut self, _takedowns: &[Target]) -> Result<(), Error> {
        Ok(())
    }

    fn has_other_workers(&mut self) -> Result<bool, Error> {
        Ok(false)
    }

    /// Whether work may still come from others: from their hosts, their seeds, or pages that they could yet lose.
    fn may_get_work(&mut self) -> Result<bool, Error> {
        Ok(false)
    }

    /// Takes the right to send to a host, or returns `None` and asks its holder for it.
    fn take_send_lock(&mut self, _host: &str) -> Result<Option<SendLockGrant>, Error> {
        Ok(Some(SendLockGrant::default()))
    }

    /// Gives that right up, with the host's state if this worker has used it.
    fn release_send_lock(&mut self, _host: &str, _state: Option<&HostState>) {}
}

/// The right to send to a host, and what is stored of it.
#[derive(Default)]
pub(crate) struct SendLockGrant {
    pub(crate) state: HostState,
    /// Whether another worker sent to it last, whose clock and last moments this one cannot vouch for.
    pub(crate) was_elsewhere: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Updates {
    /// Of the scope.
    pub(crate) roots: Vec<i64>,
    pub(crate) takedowns: Vec<Target>,
}

#[derive(Default)]
pub(crate) struct QueueSize {
    pub(crate) urls: u64,
    /// The host that has the most of them, and how many.
    pub(crate) longest: Option<(String, u64)>,
    pub(crate) is_lower_bound: bool,
}

/// Which settled URLs are queued again.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Requeue {
    /// Those set aside until this time or earlier.
    Due(Timestamp),
    /// All, for a new run.
    Everything,
    /// Those logged at or after this byte, which a power cut has lost. Records about URLs from then on are
    /// dropped: see [`RecordKey`].
    LoggedFrom(u64),
}
