//! The store and the files, kept in step.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::{Files, Shipper};
use crate::Error;
use crate::store::{Change, RecordKey, Store};

pub(crate) struct Committer {
    /// It comes first, so that it is closed before the files' lock is given up.
    pub(crate) store: Box<dyn Store>,
    /// `None` for a client without a folder.
    files: Option<Files>,
    uploads: Option<Uploads>,
    /// The length of log that would outlast a power cut or, where it is uploaded, the machine.
    pub(crate) safe: Arc<AtomicU64>,
}

struct Uploads {
    shipper: Shipper,
    every: Duration,
    last_sealed: Instant,
}

impl Committer {
    pub(crate) fn new(store: Box<dyn Store>, files: Option<Files>) -> Self {
        let safe = store.lease_on_hosts().map(|lease| lease.safe.clone()).unwrap_or_default();
        Self { store, files, uploads: None, safe }
    }

    /// Uploads what earlier processes left, and from now on a segment this often.
    pub(crate) fn upload(&mut self, shipper: Shipper, every: Duration) -> Result<(), Error> {
        self.uploads = Some(Uploads { shipper, every, last_sealed: Instant::now() });
        self.seal()
    }

    /// Records that the folder is open, so that a kill or a power cut is known to have been one.
    pub(crate) fn open(&mut self) -> Result<(), Error> {
        self.commit(&mut Vec::new())?;
        self.store.sync()
    }

    pub(crate) fn commit(&mut self, changes: &mut Vec<Change>) -> Result<(), Error> {
        let Some(files) = &mut self.files else { return self.store.commit(changes, 0) };
        let logged_at = files.log_length();
        let checkpoint = files.append(changes)?;
        changes.push(Change::recording(RecordKey::checkpoint(), checkpoint));
        self.store.commit(changes, logged_at)?;
        changes.pop();
        files.committed();
        if self.uploads.is_none() {
            self.safe.store(files.synced_length(), Ordering::Relaxed);
        }
        Ok(())
    }

    pub(super) fn replayed(&mut self) -> Result<(), Error> {
        self.files.iter_mut().for_each(Files::replayed);
        self.commit(&mut Vec::new())
    }

    /// Finishes the segment if it is old or large enough, or if nothing more is coming for now.
    pub(super) fn seal_if_due(&mut self, is_idle: bool) -> Result<(), Error> {
        let (Some(files), Some(uploads)) = (&self.files, &self.uploads) else { return Ok(()) };
        let is_due =
            is_idle || files.warc_is_full() || uploads.last_sealed.elapsed() >= uploads.every;
        if is_due && files.segment_has_lines() { self.seal() } else { Ok(()) }
    }

    fn seal(&mut self) -> Result<(), Error> {
        let (Some(files), Some(uploads)) = (&mut self.files, &mut self.uploads) else {
            return Ok(());
        };
        let checkpoint = files.seal()?.clone();
        self.store.commit(
            &[Change::recording(RecordKey::checkpoint(), &checkpoint)],
            checkpoint.written.log,
        )?;
        files.committed();
        // The files are deleted once they are uploaded, so the state must never fall back to needing them.
        self.store.sync()?;
        uploads.shipper.ship(checkpoint.written);
        uploads.last_sealed = Instant::now();
        Ok(())
    }

    /// Syncs or uploads the files and records that, and whether every request had ended.
    pub(crate) fn close(mut self, tidy: bool) -> Result<(), Error> {
        self.seal()?;
        let Some(files) = &mut self.files else { return Ok(()) };
        let logged_at = files.log_length();
        self.store
            .commit(&[Change::recording(RecordKey::checkpoint(), files.close(tidy)?)], logged_at)?;
        if tidy {
            self.store.ended_tidily();
        }
        if let Some(uploads) = self.uploads.take() {
            uploads.shipper.finish(files.path())?;
        }
        self.safe.store(logged_at, Ordering::Relaxed);
        Ok(())
    }
}
