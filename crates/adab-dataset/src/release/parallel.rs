//! Work on every core whose results keep their order.

use std::num::NonZero;
use std::sync::mpsc::sync_channel;
use std::thread;

/// Items go to a thread this many at a time.
const BATCH: usize = 16;
/// A batch ends early at this size, so that only a few large results wait in memory.
const BATCH_BYTES: u64 = 1 << 20;

/// Maps items on several threads, each with a state of its own, and hands the results to `take` in order.
pub(super) fn map_in_order<T: Send, U: Send, S, E>(
    mut items: impl Iterator<Item = T> + Send,
    size: impl Fn(&T) -> u64 + Send,
    threads: NonZero<usize>,
    state: impl Fn() -> S + Sync,
    map: impl Fn(&mut S, T) -> U + Sync,
    take: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    thread::scope(|scope| {
        let start_worker = |_| {
            let (input, batches) = sync_channel::<Vec<T>>(2);
            let (results, output) = sync_channel::<Vec<U>>(1);
            let (state, map) = (&state, &map);
            scope.spawn(move || {
                let mut state = state();
                batches.into_iter().try_for_each(|batch| {
                    results.send(batch.into_iter().map(|item| map(&mut state, item)).collect())
                })
            });
            (input, output)
        };
        let (inputs, outputs): (Vec<_>, Vec<_>) = (0..threads.get()).map(start_worker).unzip();
        // Batches are dealt and collected in the same turn. A closed channel ends the thread at its other end.
        scope.spawn(move || {
            for input in inputs.iter().cycle() {
                let (mut batch, mut bytes) = (Vec::new(), 0);
                while batch.len() < BATCH
                    && bytes < BATCH_BYTES
                    && let Some(item) = items.next()
                {
                    bytes += size(&item);
                    batch.push(item);
                }
                if batch.is_empty() || input.send(batch).is_err() {
                    break;
                }
            }
        });
        outputs.iter().cycle().map_while(|output| output.recv().ok()).flatten().try_for_each(take)
    })
}
