//! `queue.json`: how much a crawl has left, for those who cannot open its state while it runs.

use std::fs;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Folder, FolderError, Output};

const FORMAT: u32 = 1;

/// How much a crawl has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Queue {
    /// When it was counted.
    pub counted_at: Timestamp,
    /// Whether the crawl has ended with nothing left to do.
    pub finished: bool,
    /// The URLs that wait for their turn, seeds included. More may be found, and some may be skipped.
    pub queued: u64,
    /// Whether counting stopped before the end, as it does in a fleet's very long queue.
    pub is_lower_bound: bool,
    /// About how long those URLs will take.
    pub seconds_left: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(flatten)]
    queue: Queue,
}

impl Folder {
    /// The last count of the queue. A file that is missing or cannot be read gives none, since nothing rests on it.
    pub fn queue(&self) -> Option<Queue> {
        let stored: Stored = serde_json::from_slice(&fs::read(self.queue_path()).ok()?).ok()?;
        (stored.format == FORMAT).then_some(stored.queue)
    }

    /// Replaces the count. Where that fails, no older one is left behind.
    pub fn write_queue(&self, queue: Queue) -> Result<(), FolderError> {
        let path = self.queue_path();
        let stored = Stored { format: FORMAT, queue };
        adab_io::replace_file(&path, |file| writeln!(file, "{}", serde_json::to_string(&stored)?))
            .map_err(|error| {
                _ = fs::remove_file(&path);
                FolderError::io(&path)(error)
            })
    }

    fn queue_path(&self) -> std::path::PathBuf {
        self.path().join("queue.json")
    }
}

impl Output {
    /// The latest count of the queue, which a fleet's workers share.
    pub fn queue(&self) -> Option<Queue> {
        self.folders().iter().filter_map(Folder::queue).max_by_key(|queue| queue.counted_at)
    }
}
