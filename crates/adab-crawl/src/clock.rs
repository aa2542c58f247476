//! The time that pace, waits and the age of robots.txt are measured in.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

/// The system's clock, or one that skips ahead whenever the crawl has nothing to do but wait.
///
/// Network time-outs always run in real time.
#[derive(Clone, Debug)]
pub struct Clock(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    started: Instant,
    /// The time at `started`, in microseconds. It only moves forward.
    epoch: AtomicI64,
    steps: Mutex<Vec<ClockStep>>,
    simulation: Option<Mutex<Simulation>>,
}

/// A jump forward: the machine has slept, or its clock was set. No wait may count it as time that has passed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClockStep {
    pub(crate) from: Timestamp,
    pub(crate) by: Duration,
}

/// A smaller difference between the two clocks of the system comes from reading one after the other.
const LEAST_STEP_MICROS: i64 = 1_000;

#[derive(Debug, Default)]
struct Simulation {
    sleepers: BTreeSet<(Timestamp, u64)>,
    busy: usize,
    events: u64,
}

impl Default for Clock {
    fn default() -> Self {
        Self::starting(Timestamp::now(), None)
    }
}

impl Clock {
    /// A clock for tests, on which a day's waits pass in moments while the network stays real.
    ///
    /// No public address is contacted under it: such URLs get `skip.address`.
    pub fn simulated(start: Timestamp) -> Self {
        Self::starting(start, Some(Mutex::default()))
    }

    fn starting(start: Timestamp, simulation: Option<Mutex<Simulation>>) -> Self {
        Self(Arc::new(Inner {
            started: Instant::now(),
            epoch: start.as_microsecond().into(),
            steps: Mutex::default(),
            simulation,
        }))
    }

    /// The time, to the microsecond. It never runs backward, and it catches up after the machine has slept.
    pub fn now(&self) -> Timestamp {
        let wall = self.0.simulation.is_none().then(Timestamp::now);
        let elapsed = self.0.started.elapsed().as_micros() as i64;
        if let Some(wall) = wall {
            self.catch_up(wall, elapsed);
        }
        timestamp(self.0.epoch.load(Ordering::Acquire) + elapsed)
    }

    fn catch_up(&self, wall: Timestamp, elapsed: i64) {
        let behind = || wall.as_microsecond() - elapsed - self.0.epoch.load(Ordering::Acquire);
        if behind() < LEAST_STEP_MICROS {
            return;
        }
        // The step is on record before anyone can read the new time.
        let mut steps = self.0.steps.lock();
        if let by @ LEAST_STEP_MICROS.. = behind() {
            let from = timestamp(wall.as_microsecond() - by);
            steps.push(ClockStep { from, by: Duration::from_micros(by as u64) });
            self.0.epoch.fetch_add(by, Ordering::Release);
        }
    }

    /// The steps that came after the first `seen` of them.
    pub(crate) fn steps_after(&self, seen: usize) -> Vec<ClockStep> {
        self.0.steps.lock()[seen..].to_vec()
    }

    /// All steps together.
    pub(crate) fn stepped(&self) -> Duration {
        self.0.steps.lock().iter().map(|step| step.by).sum()
    }

    /// The time without the steps.
    pub(crate) fn steady_now(&self) -> Timestamp {
        let now = self.now();
        now - self.stepped()
    }

    /// Moves a simulated clock forward. The system's clock cannot be moved, or a pace could be cheated.
    pub fn advance(&self, by: Duration) {
        if self.0.simulation.is_some() {
            self.0.epoch.fetch_add(by.as_micros() as i64, Ordering::Relaxed);
        }
    }

    pub(crate) fn is_simulated(&self) -> bool {
        self.0.simulation.is_some()
    }

    fn until(&self, time: Timestamp) -> Duration {
        time.duration_since(self.now()).try_into().unwrap_or_default()
    }

    pub(crate) async fn sleep_until(&self, time: Timestamp) {
        let Some(entry) = self.simulation().map(|mut simulation| simulation.add_sleeper(time))
        else {
            return tokio::time::sleep(self.until(time)).await;
        };
        let _registered = Guard { clock: self, sleeper: Some(entry) };
        while self.now() < time {
            let before = self.simulation().map(|simulation| simulation.events);
            tokio::time::sleep(Duration::from_millis(1)).await;
            let is_next = |now: MutexGuard<'_, Simulation>| {
                now.busy == 0 && Some(now.events) == before && now.sleepers.first() == Some(&entry)
            };
            if self.simulation().is_some_and(is_next) {
                self.advance(self.until(time));
            }
        }
    }

    /// Keeps a simulated clock from skipping while real work is awaited.
    pub(crate) fn busy(&self) -> Guard<'_> {
        if let Some(mut simulation) = self.simulation() {
            simulation.busy += 1;
        }
        Guard { clock: self, sleeper: None }
    }

    fn simulation(&self) -> Option<MutexGuard<'_, Simulation>> {
        Some(self.0.simulation.as_ref()?.lock())
    }
}

fn timestamp(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or(Timestamp::MAX)
}

impl Simulation {
    fn add_sleeper(&mut self, time: Timestamp) -> (Timestamp, u64) {
        self.events += 1;
        self.sleepers.insert((time, self.events));
        (time, self.events)
    }
}

/// Ends a sleep or a busy spell, also where its future is dropped.
pub(crate) struct Guard<'a> {
    clock: &'a Clock,
    sleeper: Option<(Timestamp, u64)>,
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        let Some(mut simulation) = self.clock.simulation() else { return };
        simulation.events += 1;
        match &self.sleeper {
            Some(entry) => _ = simulation.sleepers.remove(entry),
            None => simulation.busy -= 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use adab_policy::{Pace, PaceSettings};

    use super::*;

    #[test]
    fn p1_a_step_of_the_clock_cuts_no_wait_short() {
        let (start, hour) = (Timestamp::UNIX_EPOCH, Duration::from_secs(3600));
        let (clock, mut pace) = (Clock::simulated(start), Pace::default());
        pace.ended(start);

        clock.catch_up(start + hour, 0);
        for step in clock.steps_after(0) {
            pace.clock_stepped(step.from, step.by);
        }

        let (ready, _) = pace.ready_at("a.example", &PaceSettings::default()).unwrap();
        assert_eq!(ready.as_second(), (start + hour).as_second() + 3);
        assert!(clock.now().as_second() >= (start + hour).as_second());
        assert_eq!(clock.stepped(), hour);
    }
}
