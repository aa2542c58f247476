//! One budget in bytes (`--memory`) for all that sites can make a crawl hold.
//!
//! A page passes through three pools. It takes its share of the next before it gives up the last, and nothing ever
//! waits for an earlier pool, so the pools cannot deadlock. Whoever finds no room waits, and TCP slows the site down.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// What a request in flight may hold without a share: its buffers, its TLS state and the start of its body.
const REQUEST_BYTES: usize = 768 << 10;
/// How often a waiter looks for room. Waking hundreds of them at every release would cost more.
const LOOK_EVERY: Duration = Duration::from_millis(20);

pub(crate) struct Memory {
    /// Bodies that are arriving. How fast it empties is up to the sites.
    pub(crate) receiving: Arc<Pool>,
    /// The same for hosts that have stalled on a large body, so that they hold up only each other.
    pub(super) receiving_slowly: Arc<Pool>,
    /// Whole responses, with all that is made of them, until they are written. Only the writer can hold it up.
    pub(crate) working: Arc<Pool>,
    /// Pages that wait for a policy, or for the resources of their rendering.
    pub(crate) waiting: Arc<Pool>,
    /// What hosts' learners hold beyond the little that each may. Nothing waits for it.
    pub(crate) learning: Arc<Pool>,
    pub(crate) documents: Retained,
    /// Limits how many stored documents are on their way from the store at once.
    pub(crate) loading: Semaphore,
    /// The most requests that may be in flight.
    pub(crate) requests: usize,
}

impl Memory {
    /// The rest of the budget is for the requests in flight, the hosts, the store, and each pool's overdraft.
    pub(crate) fn new(budget: u64) -> Self {
        let budget = usize::try_from(budget).unwrap_or(usize::MAX);
        Self {
            receiving: Pool::new(budget / 8),
            receiving_slowly: Pool::new(budget / 24),
            working: Pool::new(budget / 8),
            waiting: Pool::new(budget / 16),
            learning: Pool::new(budget / 12),
            documents: Retained { size: budget / 10, held: Mutex::default() },
            loading: Semaphore::new(64),
            requests: budget / REQUEST_BYTES,
        }
    }
}

pub(crate) struct Pool {
    size: usize,
    used: AtomicUsize,
    /// When a share last found no room while it waited.
    wanted_at: Mutex<Option<Instant>>,
    /// One share at a time may go beyond the size, so that a page larger than the pool still gets through.
    overdraft: Arc<Semaphore>,
}

/// How much of a pool a share may fill. Large shares leave room, so that they cannot shut small ones out.
#[derive(Clone, Copy)]
pub(crate) enum UpTo {
    Half = 2,
    ThreeQuarters = 3,
    All = 4,
}

impl Pool {
    fn new(size: usize) -> Arc<Self> {
        Arc::new(Self {
            size,
            used: AtomicUsize::new(0),
            wanted_at: Mutex::default(),
            overdraft: Arc::new(Semaphore::new(1)),
        })
    }

    /// Whether some share is waiting for room.
    pub(super) fn is_wanted(&self) -> bool {
        self.wanted_at.lock().is_some_and(|time| time.elapsed() < LOOK_EVERY * 10)
    }

    pub(crate) fn has_room_for(&self, bytes: usize) -> bool {
        self.used.load(Ordering::Relaxed) + bytes <= self.size
    }
}

/// Some bytes of a pool, which return to it when this is dropped.
pub(crate) struct Share {
    pool: Arc<Pool>,
    bytes: usize,
    overdraft: Option<OwnedSemaphorePermit>,
}

impl Share {
    pub(crate) fn of(pool: &Arc<Pool>) -> Self {
        Self { pool: pool.clone(), bytes: 0, overdraft: None }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Returns whether there was room.
    #[must_use]
    pub(crate) fn try_resize(&mut self, bytes: usize, up_to: UpTo) -> bool {
        let is_free = bytes <= self.bytes || self.overdraft.is_some();
        let ceiling = self.pool.size / 4 * up_to as usize;
        let resized = self.pool.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |used| {
            let used = used - self.bytes + bytes;
            (is_free || used <= ceiling).then_some(used)
        });
        if resized.is_ok() {
            self.bytes = bytes;
        }
        resized.is_ok()
    }

    /// Returns whether there was room, or else the overdraft was free.
    #[must_use]
    pub(crate) fn try_overdraw(&mut self, bytes: usize) -> bool {
        if self.try_resize(bytes, UpTo::All) {
            return true;
        }
        self.overdraft = self.pool.overdraft.clone().try_acquire_owned().ok();
        self.try_resize(bytes, UpTo::All)
    }

    /// Waits for room, or for the overdraft.
    pub(crate) async fn resize(&mut self, bytes: usize, up_to: UpTo) {
        let mut overdraft = std::pin::pin!(self.pool.overdraft.clone().acquire_owned());
        while !self.try_resize(bytes, up_to) {
            match tokio::time::timeout(LOOK_EVERY, &mut overdraft).await {
                Ok(granted) => self.overdraft = granted.ok(),
                Err(_) => *self.pool.wanted_at.lock() = Some(Instant::now()),
            }
        }
    }

    /// Moves it to another pool at once, with room there or without.
    pub(crate) fn move_to(&mut self, pool: &Arc<Pool>) {
        if Arc::ptr_eq(&self.pool, pool) {
            return;
        }
        pool.used.fetch_add(self.bytes, Ordering::Relaxed);
        *self = Self { pool: pool.clone(), bytes: self.bytes, overdraft: None };
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.pool.used.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

/// Keeps the latest large documents alive. The others are read from the store again when they are needed.
pub(crate) struct Retained {
    size: usize,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    documents: VecDeque<(Arc<dyn Send + Sync>, usize)>,
    bytes: usize,
}

impl Retained {
    pub(crate) fn keep(&self, document: Arc<dyn Send + Sync>, bytes: usize) {
        let mut held = self.held.lock();
        while held.bytes + bytes > self.size
            && let Some((_, oldest)) = held.documents.pop_front()
        {
            held.bytes -= oldest;
        }
        held.bytes += bytes;
        held.documents.push_back((document, bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn large_shares_leave_room_for_small_ones_and_only_one_overdraws() {
        let pool = Pool::new(100);
        let [mut large, mut small, mut huge, mut next] = [(); 4].map(|()| Share::of(&pool));

        assert!(large.try_resize(50, UpTo::Half) && !next.try_resize(1, UpTo::Half));
        assert!(small.try_resize(50, UpTo::All) && !next.try_resize(1, UpTo::All));
        huge.resize(1000, UpTo::Half).await;
        assert!(tokio::time::timeout(LOOK_EVERY * 2, next.resize(1, UpTo::All)).await.is_err());

        huge.move_to(&Pool::new(0));
        drop((large, small));
        assert!(pool.has_room_for(100) && pool.overdraft.available_permits() == 1);
    }
}
