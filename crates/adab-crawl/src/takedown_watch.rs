//! Notices the takedowns that are recorded while a crawl runs (U12).

use std::sync::atomic::{AtomicU64, Ordering};

use adab_folder::{Folder, FolderError, Takedowns};
use parking_lot::RwLock;

pub(crate) struct TakedownWatch {
    folder: Folder,
    /// The length of the file when it was last read. It only grows.
    length: AtomicU64,
}

impl TakedownWatch {
    pub(crate) fn new(folder: Folder) -> Self {
        Self { folder, length: AtomicU64::new(0) }
    }

    /// The length of the folder's list of takedowns.
    pub(crate) fn length_in(folder: &Folder) -> u64 {
        folder.takedowns_path().metadata().map_or(0, |file| file.len())
    }

    /// Erases from the state what a takedown could not while the crawl held it.
    pub(crate) fn clear_state(folder: &Folder) -> Result<(), FolderError> {
        let Some(_lock) = folder.lock()? else { return Ok(()) };
        folder.forget_pages(&folder.takedowns()?.iter().map(|it| &it.target).collect())
    }

    /// Adds what is new. A file that cannot be read now is tried again at the next call.
    pub(crate) fn poll(&self, takedowns: &RwLock<Takedowns>) {
        let length = Self::length_in(&self.folder);
        if length != self.length.load(Ordering::Relaxed)
            && let Ok(recorded) = self.folder.takedowns()
        {
            let mut takedowns = takedowns.write();
            recorded.iter().for_each(|takedown| _ = takedowns.add(&takedown.target));
            self.length.store(length, Ordering::Relaxed);
        }
    }
}
