//! Lets one takedown at a time change a crawl in storage, where the last upload of an object wins.
//!
//! Each contender stores a marker and then lists the markers. A listing shows every write that ended before it, so of
//! two contenders at least one sees the other. This needs no conditional writes, which not every server has.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::{Bucket, BucketError};

const MARKERS: &str = ".takedown";
const RENEW_EVERY: Duration = Duration::from_secs(10);
/// A marker that has not been renewed for this many seconds is that of a process that was killed.
const STALE_AFTER: i64 = 120;

/// The right to change a crawl's objects, until it is dropped.
pub struct TakedownLock {
    stop: mpsc::Sender<()>,
    renewing: Option<JoinHandle<()>>,
}

impl TakedownLock {
    /// Waits until no other takedown is running, and calls `waiting` once if one is.
    pub fn take(bucket: Bucket, waiting: impl FnOnce()) -> Result<Self, BucketError> {
        let marker = format!("{MARKERS}/{:016x}", fastrand::u64(..));
        let mut waiting = Some(waiting);
        while !is_alone(&bucket, &marker)? {
            bucket.delete(&marker)?;
            if let Some(waiting) = waiting.take() {
                waiting();
            }
            // Two that saw each other must not return at the same moment.
            thread::sleep(Duration::from_millis(fastrand::u64(200..2000)));
        }
        let (stop, stopped) = mpsc::channel();
        let renewing = thread::spawn(move || {
            while stopped.recv_timeout(RENEW_EVERY) == Err(RecvTimeoutError::Timeout) {
                // If renewals fail for long, the mirror's own check still notices another takedown.
                _ = bucket.touch(&marker);
            }
            _ = bucket.delete(&marker);
        });
        Ok(Self { stop, renewing: Some(renewing) })
    }
}

fn is_alone(bucket: &Bucket, marker: &str) -> Result<bool, BucketError> {
    bucket.touch(marker)?;
    let (own, others): (Vec<_>, Vec<_>) =
        bucket.list_dated(MARKERS)?.into_iter().partition(|(name, _)| name == marker);
    let Some((_, now)) = own.first() else {
        return Err(BucketError::at(bucket.location())(
            "its listing lacks an object that was just stored",
        ));
    };
    Ok(others.iter().all(|(_, renewed)| now - renewed > STALE_AFTER))
}

impl Drop for TakedownLock {
    fn drop(&mut self) {
        _ = self.stop.send(());
        _ = self.renewing.take().map(JoinHandle::join);
    }
}
