//! Work on every core whose results keep their order.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

/// A thread takes this many items at a time.
const BATCH: usize = 64;
/// A batch ends early at this size, so that only a few large results wait in memory.
const BATCH_BYTES: u64 = 1 << 20;
/// While a batch of this size is in hand, no other is begun. Work on an item may take many times its size.
const LARGE_BYTES: u64 = 8 << 20;

/// The items that are left, and the queue in which each batch's results have their place.
struct Source<I, U> {
    items: I,
    queue: SyncSender<Receiver<Vec<U>>>,
}

/// Maps items on several threads, each with a state of its own, and hands the results to `take` in order.
pub fn map_in_order<T, U: Send, S, E>(
    items: impl Iterator<Item = T> + Send,
    size: impl Fn(&T) -> u64 + Sync,
    threads: NonZero<usize>,
    state: impl Fn() -> S + Sync,
    map: impl Fn(&mut S, T) -> U + Sync,
    take: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    let (queue, batches) = sync_channel(threads.get() * 2);
    let source = Mutex::new(Source { items: items.fuse(), queue });
    // Each thread reads its own items, which are then in its cache.
    let map_batch = |state: &mut S| {
        let mut source = source.lock().ok()?;
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < BATCH
            && bytes < BATCH_BYTES
            && let Some(item) = source.items.next()
        {
            bytes += size(&item);
            batch.push(item);
        }
        let (results, place) = sync_channel(1);
        source.queue.send(place).ok()?;
        if batch.is_empty() {
            // A place that is never filled marks the end.
            return None;
        }
        let _held = (bytes >= LARGE_BYTES).then_some(source);
        results.send(batch.into_iter().map(|item| map(state, item)).collect()).ok()
    };
    thread::scope(|scope| {
        for _ in 0..threads.get() {
            scope.spawn(|| {
                let _end = EndOnPanic(&source);
                let mut state = state();
                while map_batch(&mut state).is_some() {}
            });
        }
        // This drops the queue when it ends, which stops the threads.
        batches.into_iter().map_while(|place| place.recv().ok()).flatten().try_for_each(take)
    })
}

/// Marks the end where a thread panics, so that nobody waits for it. The scope then passes the panic on.
struct EndOnPanic<'a, I, U>(&'a Mutex<Source<I, U>>);

impl<I, U> Drop for EndOnPanic<'_, I, U> {
    fn drop(&mut self) {
        if thread::panicking() {
            let source = self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            _ = source.queue.send(sync_channel(0).1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn doubled(
        items: impl Iterator<Item = u64> + Send,
        take: impl FnMut(u64) -> Result<(), u64>,
    ) -> Result<(), u64> {
        let threads = NonZero::new(3).unwrap();
        map_in_order(items, |item| item * 10_000, threads, || (), |(), item| item * 2, take)
    }

    #[test]
    fn results_of_small_and_large_items_keep_their_order() {
        let mut results = Vec::new();
        let take = |result| {
            results.push(result);
            Ok(())
        };
        doubled(0..1000, take).unwrap();
        assert!(results.into_iter().eq((0..2000).step_by(2)));
    }

    #[test]
    fn an_error_ends_endless_work() {
        assert_eq!(
            doubled(0.., |result| if result < 500 { Ok(()) } else { Err(result) }),
            Err(500)
        );
    }

    #[test]
    #[should_panic = "panicked"]
    fn a_panic_of_the_reader_is_passed_on() {
        _ = doubled((0..).inspect(|item| assert!(*item < 300)), |_| Ok(()));
    }
}
