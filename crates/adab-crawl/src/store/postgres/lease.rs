//! A worker's lease on its place in the fleet, renewed on a thread and a connection of its own.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::connection::Connection;
use crate::store::MOST_VISITS;
use crate::{Clock, Error, Monitor};

/// After this long without a renewal, by the database's clock, others take a worker's hosts.
pub(super) const LEASE: &str = "15 seconds";
/// A worker sends only this long after it asked for its last renewal, by its own clock. The rest is the margin.
const SENDING: Duration = Duration::from_secs(10);
pub(super) const RENEW_EVERY: Duration = Duration::from_secs(1);

/// How long a worker that joins others sends nothing, so that they can hear of it and make room at each address (P8).
const JOINING: Duration = Duration::from_secs(2);

/// A worker's place among those that are live.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) index: usize,
    pub(crate) workers: usize,
}

/// What the heartbeat shares with the gate, the scheduler and the store.
pub(crate) struct Lease {
    /// Real time, whatever clock the crawl runs on.
    clock: Clock,
    sends_until: Mutex<Timestamp>,
    is_lost: AtomicBool,
    joined: Instant,
    place: Mutex<Place>,
    wanted: Mutex<Vec<String>>,
    pub(super) share: AtomicUsize,
    /// Whether seeds may still come, so that idle workers wait for them.
    pub(crate) importing: AtomicBool,
    /// The log's bytes that would survive the loss of what holds them now: synced, or uploaded.
    pub(crate) safe: Arc<AtomicU64>,
}

impl Lease {
    /// Renews once, and then until the returned sender is dropped.
    pub(super) fn start(
        mut connection: Connection,
        session: i64,
        monitor: &Monitor,
    ) -> Result<(Arc<Self>, mpsc::Sender<()>), Error> {
        let lease = Arc::new(Self {
            clock: Clock::default(),
            sends_until: Mutex::new(Timestamp::MIN),
            is_lost: false.into(),
            joined: Instant::now(),
            place: Mutex::new(Place { index: 0, workers: 1 }),
            wanted: Mutex::default(),
            share: 0.into(),
            importing: true.into(),
            safe: Arc::default(),
        });
        lease.renew(&mut connection, session)?;
        let ((alive, ended), (renewed, monitor)) =
            (mpsc::channel::<()>(), (lease.clone(), monitor.clone()));
        let beat = move || {
            while ended.recv_timeout(RENEW_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                // Any other failure is tried again. If it lasts, the lease runs out and the gate closes.
                if let Err(Error::LeaseLost) = renewed.renew(&mut connection, session) {
                    renewed.is_lost.store(true, Ordering::Relaxed);
                }
                monitor.set_cut_off(!renewed.may_send());
            }
        };
        std::thread::Builder::new().name("adab-lease".into()).spawn(beat).map_err(Error::state)?;
        Ok((lease, alive))
    }

    pub(super) fn renew(&self, connection: &mut Connection, session: i64) -> Result<(), Error> {
        let asked = self.clock.now();
        let (importing, safe) =
            (self.importing.load(Ordering::Relaxed), self.safe.load(Ordering::Relaxed) as i64);
        let sql = "SELECT share, wanted, (SELECT count(*) FROM sessions WHERE id < $1), (SELECT count(*) FROM sessions)
                   FROM heartbeat($1, $2::text::interval, $3, $4, $5)";
        for row in connection
            .attempt(sql, &[&session, &LEASE, &importing, &safe, &(MOST_VISITS as i64)])?
        {
            self.share.store(row.try_get::<_, i64>(0)? as usize, Ordering::Relaxed);
            *self.wanted.lock() = row.try_get(1)?;
            let count = |column: usize| row.try_get::<_, i64>(column).map(|count| count as usize);
            *self.place.lock() = Place { index: count(2)?, workers: count(3)?.max(1) };
            *self.sends_until.lock() = asked + SENDING;
        }
        Ok(())
    }

    fn left(&self) -> Duration {
        let until = *self.sends_until.lock();
        until.duration_since(self.clock.now()).try_into().unwrap_or_default()
    }

    pub(crate) fn place(&self) -> Place {
        *self.place.lock()
    }

    /// Whether the workers that were here first may not have heard of this one yet.
    pub(crate) fn is_new(&self) -> bool {
        self.place().index > 0 && self.joined.elapsed() < JOINING
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// Whether no other worker can have been given this one's hosts.
    pub(crate) fn may_send(&self) -> bool {
        !self.is_lost() && !self.left().is_zero()
    }

    /// Waits until that is no longer so.
    pub(crate) async fn lapsed(&self) {
        while self.may_send() {
            tokio::time::sleep(self.left()).await;
        }
    }

    /// The hosts that this worker may send to and that another is waiting for.
    pub(crate) fn take_wanted(&self) -> Vec<String> {
        std::mem::take(&mut self.wanted.lock())
    }
}
