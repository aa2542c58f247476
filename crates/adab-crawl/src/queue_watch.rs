//! Counts the queue now and then, for the progress line and for `adab status`.

use std::time::{Duration, Instant};

use adab_folder::{Folder, Queue};
use jiff::Timestamp;

use crate::engine::Engine;
use crate::error::Halt;
use crate::store::QueueSize;

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// Counting holds the writer up, so the pause is this many times as long as the count took.
const PAUSE_PER_COUNT: u32 = 100;

pub(crate) struct QueueWatch {
    folder: Folder,
    began: Timestamp,
    next_count: Instant,
}

impl QueueWatch {
    pub(crate) fn new(engine: &Engine, folder: Folder) -> Self {
        // An earlier process may have finished, and this one has new work.
        if let Some(queue @ Queue { finished: true, .. }) = folder.queue() {
            _ = folder.write_queue(Queue { finished: false, ..queue });
        }
        Self { folder, began: engine.clock().now(), next_count: Instant::now() + SHORTEST_PAUSE }
    }

    pub(crate) async fn count_if_due(&mut self, engine: &Engine) -> Result<(), Halt> {
        if Instant::now() >= self.next_count {
            self.count(engine, false).await?;
        }
        Ok(())
    }

    pub(crate) async fn count(&mut self, engine: &Engine, finished: bool) -> Result<(), Halt> {
        let (size, took) = engine
            .writer
            .ask(|store| {
                let began = Instant::now();
                Ok((store.queue_size()?, began.elapsed()))
            })
            .await?;
        self.next_count = Instant::now() + SHORTEST_PAUSE.max(took * PAUSE_PER_COUNT);
        let queue = Queue {
            counted_at: engine.clock().now(),
            finished,
            queued: size.urls,
            is_lower_bound: size.is_lower_bound,
            seconds_left: self.seconds_for(&size, engine).ceil() as u64,
        };
        engine.monitor.set_queue(queue);
        // A crawl into a bucket has no folder at its location, and a full disk is for the writer to report.
        let (folder, _busy) = (self.folder.clone(), engine.clock().busy());
        _ = tokio::task::spawn_blocking(move || folder.write_queue(queue)).await;
        Ok(())
    }

    /// The longest queue at its host's pace, or all of them at this process's speed so far, whichever takes longer.
    fn seconds_for(&self, size: &QueueSize, engine: &Engine) -> f64 {
        const FEWEST_SAMPLES: u64 = 20;
        let pace = &engine.policy().pace;
        let by_pace = size
            .longest
            .as_ref()
            .map_or(0.0, |(host, urls)| *urls as f64 * pace.delay_for(host, true).as_secs_f64());
        let settled: u64 = engine.monitor.tally().outcomes.values().sum();
        // In a fleet, other workers share the rest.
        if settled < FEWEST_SAMPLES || engine.lease.is_some() {
            return by_pace;
        }
        let elapsed = engine.clock().now().duration_since(self.began).as_secs_f64();
        by_pace.max(size.urls as f64 * elapsed / settled as f64)
    }
}
