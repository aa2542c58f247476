//! What all requests share: sockets, addresses, memory and the crawl's allowance of pages.

use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::Options;
use crate::error::Halt;

/// Files that are not sockets to sites: the log, the archive, the state, the runtime's own.
const OTHER_FILES: usize = 32;
const MOST_IDLE: usize = 8192;

/// A body that grows past a size needs one of that size's places. So however many hosts send huge bodies at once,
/// they hold at most 256 KiB each, 64 × 4 MiB, and four whole pages.
const LARGE_BODIES: [(usize, usize); 2] = [(256 << 10, 64), (4 << 20, 4)];

pub(super) struct Capacity {
    pub(super) concurrency: usize,
    requests: Semaphore,
    idle: Arc<Semaphore>,
    pub(super) per_address: usize,
    addresses: Mutex<HashMap<IpAddr, Weak<Semaphore>>>,
    large_bodies: [Semaphore; 2],
    pages: Option<(Semaphore, AtomicUsize)>,
}

/// The right to have a request in flight to one address.
pub(super) struct Slot<'a> {
    _address: OwnedSemaphorePermit,
    _request: SemaphorePermit<'a>,
}

impl Capacity {
    pub(super) fn new(options: &Options) -> Self {
        let files = rlimit::increase_nofile_limit(1 << 16).unwrap_or(256).min(1 << 16) as usize;
        let sockets = files.saturating_sub(OTHER_FILES).max(3);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // A third of the sockets at most, as much again for DNS, and the rest for idle connections.
        let concurrency = options.concurrency.unwrap_or((cores * 256).min(4096)).min(sockets / 3);
        let pages = options.max_pages.map(|pages| pages.min(Semaphore::MAX_PERMITS));
        Self {
            concurrency,
            requests: Semaphore::new(concurrency),
            idle: Arc::new(Semaphore::new((sockets - 2 * concurrency).min(MOST_IDLE))),
            per_address: options.per_address,
            addresses: Mutex::default(),
            large_bodies: LARGE_BODIES.map(|(_, places)| Semaphore::new(places)),
            pages: pages.map(|pages| (Semaphore::new(pages), pages.into())),
        }
    }

    /// Waits until the address has room (P8), and then until the crawl has. Each of the `workers` that may share the
    /// address keeps to its part of that room.
    pub(super) async fn slot(&self, address: IpAddr, workers: usize) -> Result<Slot<'_>, Halt> {
        let cap = {
            let mut caps = self.addresses.lock();
            let entry = caps.entry(address).or_default();
            entry.upgrade().unwrap_or_else(|| {
                let cap = Arc::new(Semaphore::new(self.per_address));
                *entry = Arc::downgrade(&cap);
                cap
            })
        };
        let _address = cap.acquire_many_owned(workers as u32).await.or(Err(Halt))?;
        Ok(Slot { _address, _request: self.requests.acquire().await.or(Err(Halt))? })
    }

    pub(super) fn forget_unused_addresses(&self) {
        self.addresses.lock().retain(|_, cap| cap.strong_count() > 0);
    }

    /// A descriptor for keeping a connection open, if one can be spared.
    pub(super) fn idle_descriptor(&self) -> Option<OwnedSemaphorePermit> {
        self.idle.clone().try_acquire_owned().ok()
    }

    /// Takes the places that a body of this size needs, beyond those that it holds.
    pub(super) async fn room_for<'a>(&'a self, size: usize, held: &mut Vec<SemaphorePermit<'a>>) {
        for (places, _) in self
            .large_bodies
            .iter()
            .zip(LARGE_BODIES)
            .skip(held.len())
            .filter(|(_, (above, _))| size > *above)
        {
            held.extend(places.acquire().await);
        }
    }

    /// Whether [`Capacity::room_for`] has anything to do.
    pub(super) fn lacks_room(size: usize, held: usize) -> bool {
        LARGE_BODIES.get(held).is_some_and(|&(above, _)| size > above)
    }

    /// One of `--max-pages`. Dropping it gives it back.
    pub(super) async fn page_ticket(&self) -> Result<Option<SemaphorePermit<'_>>, Halt> {
        match &self.pages {
            Some((tickets, _)) => tickets.acquire().await.map(Some).or(Err(Halt)),
            None => Ok(None),
        }
    }

    /// Uses a ticket up, and returns whether it was the last.
    pub(super) fn spend(&self, ticket: SemaphorePermit<'_>) -> bool {
        ticket.forget();
        self.pages.as_ref().is_some_and(|(_, left)| left.fetch_sub(1, Ordering::Relaxed) == 1)
    }
}
