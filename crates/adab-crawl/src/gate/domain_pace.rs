//! The pace that the names of one registrable domain share on one address (P10).
//!
//! The domain has ten turns. A request takes one, which is free again a delay after the request has ended. So a site
//! with any number of subdomains is asked no more often than ten hosts would be.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use adab_policy::{PaceSettings, fingerprint};
use foldhash::HashMap;
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};

use super::{Gate, Host};
use crate::Clock;
use crate::store::{Change, RecordKey};

const DOMAIN_REQUESTS: usize = PaceSettings::DOMAIN_REQUESTS;

type Key = (i64, IpAddr);

#[derive(Default)]
pub(super) struct Domains {
    turns: Mutex<HashMap<Key, Arc<Turns>>>,
    restored: OnceCell<()>,
}

struct Turns {
    idle: Arc<Semaphore>,
    /// When each idle turn is free, earliest first, on the clock without its steps.
    free_at: Mutex<VecDeque<Timestamp>>,
}

/// The turns that were not yet free when a process ended, for the next one.
type SpentTurns = Vec<(Key, Vec<Timestamp>)>;

/// Dropping it starts the turn's delay.
pub(super) struct DomainTurn {
    turns: Arc<Turns>,
    clock: Clock,
    delay: Duration,
    permits: OwnedSemaphorePermit,
}

impl Drop for DomainTurn {
    fn drop(&mut self) {
        let free_at = self.clock.steady_now().checked_add(self.delay).unwrap_or(Timestamp::MAX);
        self.turns.free_at.lock().extend(std::iter::repeat_n(free_at, self.permits.num_permits()));
    }
}

impl Turns {
    fn new(spent: Vec<Timestamp>) -> Arc<Self> {
        let free = std::iter::repeat_n(Timestamp::MIN, DOMAIN_REQUESTS.saturating_sub(spent.len()));
        let free_at = Mutex::new(free.chain(spent).collect());
        Arc::new(Self { idle: Arc::new(Semaphore::new(DOMAIN_REQUESTS)), free_at })
    }

    fn spent(&self, now: Timestamp) -> Vec<Timestamp> {
        self.free_at.lock().iter().copied().filter(|&free_at| free_at > now).collect()
    }
}

impl Gate {
    /// Waits for one of the domain's turns. In a fleet it takes as many as there are workers that might share them.
    pub(super) async fn domain_turn(&self, host: &Host, address: IpAddr) -> Option<DomainTurn> {
        let delay = host.state().pace.usual_delay(host.name(), &self.policy().pace);
        if delay.is_zero() {
            return None;
        }
        let key = (fingerprint(PaceSettings::domain_of(host.name())?), address);
        self.domains.restored.get_or_init(|| self.restore_turns()).await;
        let after_crash = || match self.crashed_before {
            Some(started) => vec![started + delay; DOMAIN_REQUESTS],
            None => Vec::new(),
        };
        let turns = self
            .domains
            .turns
            .lock()
            .entry(key)
            .or_insert_with(|| Turns::new(after_crash()))
            .clone();
        let count = self.workers_sharing();
        let permits = turns.idle.clone().acquire_many_owned(count as u32).await.ok()?;
        let free_at = turns.free_at.lock().drain(..count).max()?;
        let turn = DomainTurn { turns, clock: self.clock.clone(), delay, permits };
        while self.clock.steady_now() < free_at {
            self.clock.sleep_until(free_at + self.clock.stepped()).await;
        }
        Some(turn)
    }

    pub(super) fn forget_rested_domains(&self) {
        let now = self.clock.steady_now();
        let mut domains = self.domains.turns.lock();
        domains.retain(|_, turns| Arc::strong_count(turns) > 1 || !turns.spent(now).is_empty());
    }

    /// Stores the turns that are not yet free, so that the pace holds across a resume.
    pub(crate) fn save_turns(&self) {
        self.forget_rested_domains();
        let (now, stepped) = (self.clock.steady_now(), self.clock.stepped());
        let times = |turns: &Turns| turns.spent(now).into_iter().map(|at| at + stepped).collect();
        let spent: SpentTurns =
            self.domains.turns.lock().iter().map(|(key, turns)| (*key, times(turns))).collect();
        if !spent.is_empty() {
            self.writer.post(Change::recording(RecordKey::spent_turns(), &spent));
        }
    }

    /// After a crash they are out of date, and every domain waits a full delay instead.
    async fn restore_turns(&self) {
        let stored = self.writer.record::<SpentTurns>(&RecordKey::spent_turns()).await;
        if let (Ok(Some((spent, _))), None) = (stored, self.crashed_before) {
            self.domains
                .turns
                .lock()
                .extend(spent.into_iter().map(|(key, at)| (key, Turns::new(at))));
        }
    }
}
