//! Runs one piece of work on several threads.

use std::thread::{self, ScopedJoinHandle};

/// Runs `work`, which takes its items from a shared source, on so many threads. Returns the first thread's error.
pub fn on_threads<E: Send>(
    threads: usize,
    work: impl Fn() -> Result<(), E> + Sync,
) -> Result<(), E> {
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(&work)).collect();
        workers.into_iter().try_for_each(joined)
    })
}

/// A thread's result. Its panic goes on in the caller.
pub fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
