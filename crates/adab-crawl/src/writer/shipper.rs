//! Uploads finished segments, oldest first, and deletes each only once it is stored.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use adab_bucket::Bucket;
use adab_folder::{FileOffsets, Folder, SeedBatch};
use foldhash::HashSet;

use crate::{Error, Monitor};

const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long an interrupted worker still tries, which is less than container platforms wait after SIGTERM.
const LAST_TRY: Duration = Duration::from_secs(15);

pub(crate) struct Shipper {
    sealed: mpsc::Sender<FileOffsets>,
    thread: JoinHandle<()>,
    monitor: Monitor,
    last_error: Arc<parking_lot::Mutex<Option<String>>>,
}

impl Shipper {
    /// `stored` is kept at the length of log that is in storage.
    pub(crate) fn start(
        bucket: Bucket,
        folder: Folder,
        worker: Arc<str>,
        stored: Arc<AtomicU64>,
        monitor: &Monitor,
    ) -> Result<Self, Error> {
        let (sealed, inbox) = mpsc::channel::<FileOffsets>();
        let last_error = Arc::<parking_lot::Mutex<Option<String>>>::default();
        let (notices, failed) = (monitor.clone(), last_error.clone());
        let ship = move || {
            let mut known = None;
            for offsets in inbox {
                let mut pause = Duration::from_millis(500);
                while let Err(error) = upload(&bucket, &folder, &worker, &offsets, &mut known) {
                    if failed.lock().replace(error.to_string()).is_none() {
                        notices
                            .notify(&format!("an upload failed and will be tried again: {error}"));
                    }
                    std::thread::sleep(pause);
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
                *failed.lock() = None;
                stored.store(offsets.log, Ordering::Relaxed);
            }
        };
        let thread = std::thread::Builder::new()
            .name("adab-upload".into())
            .spawn(ship)
            .map_err(Error::state)?;
        Ok(Self { sealed, thread, monitor: monitor.clone(), last_error })
    }

    /// Uploads everything that lies before these offsets.
    pub(super) fn ship(&self, sealed: FileOffsets) {
        _ = self.sealed.send(sealed);
    }

    /// Waits for the uploads, for as long as it takes unless the crawl is interrupted.
    pub(super) fn finish(self, spool: &Path) -> Result<(), Error> {
        drop(self.sealed);
        let mut deadline = None;
        while !self.thread.is_finished() {
            if self.monitor.is_interrupted()
                && Instant::now() > *deadline.get_or_insert_with(|| Instant::now() + LAST_TRY)
            {
                let cause = self
                    .last_error
                    .lock()
                    .take()
                    .unwrap_or_else(|| "the upload did not end in time".to_owned());
                return Err(Error::Storage(format!(
                    "{cause}; the rest is in {}, and the same command uploads it",
                    spool.display()
                )));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }
}

/// The settings and the records go before the lines that point to them, so storage is whole at every moment.
///
/// `known` names the objects that are stored, once this process has uploaded anything.
fn upload(
    bucket: &Bucket,
    folder: &Folder,
    worker: &str,
    sealed: &FileOffsets,
    known: &mut Option<HashSet<String>>,
) -> Result<(), Box<dyn std::error::Error>> {
    let name_of = |path: &Path| {
        format!("{worker}/{}", path.strip_prefix(folder.path()).unwrap_or(path).display())
    };
    let put = |path: &Path| bucket.put_file(&name_of(path), path);
    if known.is_none() {
        if folder.blocklist_path().exists() {
            put(&folder.blocklist_path())?;
        }
        *known = Some(bucket.list()?.into_iter().collect());
    }
    let known = known.get_or_insert_default();
    for SeedBatch { path } in folder.seed_batches()? {
        if !known.contains(&name_of(&path)) {
            put(&path)?;
            known.insert(name_of(&path));
        }
    }
    put(&folder.settings_path())?;
    for path in sealed.finished_files(folder)? {
        if path.metadata()?.len() > 0 {
            put(&path)?;
        }
        fs::remove_file(&path)?;
    }
    for (length, path) in folder.signed_checkpoints()? {
        if length <= sealed.log {
            put(&path)?;
            fs::remove_file(&path)?;
        }
    }
    Ok(())
}
