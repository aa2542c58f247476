//! A view of a running recheck.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

/// The three passes of a recheck.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Gathering the dataset's URLs by host.
    #[default]
    Reading,
    /// Asking hosts for their rules, and logging their rows.
    Deciding,
    /// Copying the rows that are kept.
    Writing,
}

/// A handle for watching a recheck from another thread. Clones share one state.
#[derive(Clone, Default)]
pub struct Progress(Arc<Shared>);

type Listener = Box<dyn Fn(&str) + Send>;

#[derive(Default)]
struct Shared {
    on_notice: Mutex<Option<Listener>>,
    stage: Mutex<Stage>,
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    /// The stage, the rows that it has got through, and the rows in all once that is known.
    pub fn now(&self) -> (Stage, u64, Option<u64>) {
        let stage = *self.0.stage.lock();
        let total = (stage != Stage::Reading).then(|| self.0.total.load(Ordering::Relaxed));
        (stage, self.0.done.load(Ordering::Relaxed), total)
    }

    /// Hears what cannot wait for the report, such as that the recheck pauses while the network is down.
    pub fn on_notice(&self, listener: impl Fn(&str) + Send + 'static) {
        *self.0.on_notice.lock() = Some(Box::new(listener));
    }

    pub(crate) fn notify(&self, notice: &str) {
        if let Some(listener) = &*self.0.on_notice.lock() {
            listener(notice);
        }
    }

    pub(crate) fn begin(&self, stage: Stage, total: u64) {
        self.0.done.store(0, Ordering::Relaxed);
        self.0.total.store(total, Ordering::Relaxed);
        *self.0.stage.lock() = stage;
    }

    pub(crate) fn add(&self, rows: u64) {
        self.0.done.fetch_add(rows, Ordering::Relaxed);
    }
}
