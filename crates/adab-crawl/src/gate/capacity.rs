//! What all requests share: sockets, addresses and the crawl's allowance of pages.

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

pub(super) struct Capacity {
    pub(super) concurrency: usize,
    requests: Semaphore,
    extra: Mutex<Extra>,
    idle: Arc<Semaphore>,
    pub(super) per_address: usize,
    addresses: Mutex<HashMap<IpAddr, Weak<Semaphore>>>,
    pages: Option<(Semaphore, AtomicUsize)>,
}

/// The slots that are added while slow requests take up the usual ones.
#[derive(Default)]
struct Extra {
    most: usize,
    added: usize,
    /// How many of them are no longer needed, and go as their requests end.
    surplus: usize,
    /// Each request holds the mark of the period in which it began. The last is the present period's.
    periods: Vec<Arc<()>>,
}

/// The right to have a request in flight to one address.
pub(super) struct Slot<'a> {
    extra: &'a Mutex<Extra>,
    _address: OwnedSemaphorePermit,
    request: Option<SemaphorePermit<'a>>,
    _period: Option<Arc<()>>,
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let mut extra = self.extra.lock();
        if let Some(request) = self.request.take_if(|_| extra.surplus > 0) {
            request.forget();
            extra.surplus -= 1;
            extra.added -= 1;
        }
    }
}

impl Capacity {
    /// `affordable` is how many requests in flight the memory budget allows.
    pub(super) fn new(options: &Options, affordable: usize) -> Self {
        let files = rlimit::increase_nofile_limit(1 << 16).unwrap_or(256).min(1 << 16) as usize;
        let sockets = files.saturating_sub(OTHER_FILES).max(3);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // Half of the sockets at most. The rest are for DNS and for idle connections.
        let most = options.concurrency.unwrap_or(affordable).min(sockets / 2);
        let concurrency = options.concurrency.unwrap_or(cores * 256).min(most).min(sockets / 3);
        let extra =
            Extra { most: most - concurrency, periods: vec![Arc::default()], ..Extra::default() };
        let pages = options.max_pages.map(|pages| pages.min(Semaphore::MAX_PERMITS));
        Self {
            concurrency,
            requests: Semaphore::new(concurrency),
            extra: Mutex::new(extra),
            idle: Arc::new(Semaphore::new((sockets - most - concurrency).min(MOST_IDLE))),
            per_address: options.per_address,
            addresses: Mutex::default(),
            pages: pages.map(|pages| (Semaphore::new(pages), pages.into())),
        }
    }

    /// Adds a slot for each request that has lasted since before the last call, so that slow hosts cost only themselves.
    pub(super) fn make_up_for_slow_requests(&self) {
        let mut extra = self.extra.lock();
        let latest = extra.periods.pop();
        extra.periods.retain(|period| Arc::strong_count(period) > 1);
        let slow: usize = extra.periods.iter().map(|period| Arc::strong_count(period) - 1).sum();
        extra.periods.extend(latest.into_iter().chain([Arc::default()]));

        let wanted = slow.min(extra.most);
        self.requests.add_permits(wanted.saturating_sub(extra.added));
        extra.added = extra.added.max(wanted);
        extra.added -= self.requests.forget_permits(extra.added - wanted);
        extra.surplus = extra.added - wanted;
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
        let request = Some(self.requests.acquire().await.or(Err(Halt))?);
        let _period = self.extra.lock().periods.last().cloned();
        Ok(Slot { extra: &self.extra, _address, request, _period })
    }

    pub(super) fn forget_unused_addresses(&self) {
        self.addresses.lock().retain(|_, cap| cap.strong_count() > 0);
    }

    /// A descriptor for keeping a connection open, if one can be spared.
    pub(super) fn idle_descriptor(&self) -> Option<OwnedSemaphorePermit> {
        self.idle.clone().try_acquire_owned().ok()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_slow_request_gets_a_slot_of_its_own_for_as_long_as_it_lasts() {
        let capacity = Capacity::new(&Options::new("team@example.org"), usize::MAX);
        let free = || capacity.requests.available_permits();
        let slow = capacity.slot(IpAddr::from([127, 0, 0, 1]), 1).await;

        capacity.make_up_for_slow_requests();
        assert_eq!(free(), capacity.concurrency - 1);
        capacity.make_up_for_slow_requests();
        assert_eq!(free(), capacity.concurrency);

        drop(slow);
        capacity.make_up_for_slow_requests();
        assert_eq!(free(), capacity.concurrency);
    }
}
