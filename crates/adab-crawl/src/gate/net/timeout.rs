//! Time limits that count only the time in which this process runs.
//!
//! A process that was suspended wakes to find every deadline passed, through no fault of any server. So the time is
//! counted in short steps, and a step that took far too long does not count.

use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, timeout};

const STEP: Duration = Duration::from_secs(1);

/// The time that is left for something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeLimit(Duration);

impl TimeLimit {
    pub(crate) fn of(limit: Duration) -> Self {
        Self(limit)
    }

    /// Awaits the work and takes its time off the limit. `None` means that the time ran out first.
    pub(crate) async fn run<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        while !self.0.is_zero() {
            let (step, began) = (self.0.min(STEP), Instant::now());
            let result = timeout(step, &mut work).await;
            let took = began.elapsed();
            if took < step + STEP {
                self.0 -= took.min(step);
            }
            if let Ok(value) = result {
                return Some(value);
            }
        }
        None
    }
}
