//! What tools other than the crawler need of a folder's state: adding to its log, and checking the log's end.

use std::path::Path;
use std::sync::Arc;

use adab_folder::{Chain, Folder, FolderError, Line, Settings};

use crate::store::{Change, Sqlite};
use crate::writer::{Checkpoint, Committer, Files};
use crate::{Clock, Error};

/// A folder that no crawl is using, locked and repaired, so that lines can be added to its log.
pub struct LogAppender {
    committer: Committer,
    settings: Arc<Settings>,
    tidy: bool,
}

impl LogAppender {
    /// Opens a crawl's folder. It stays locked until this is dropped or closed.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let folder = Folder::at(path);
        let settings = Arc::new(
            folder.settings()?.pop().ok_or_else(|| FolderError::NotACrawl(path.to_owned()))?,
        );
        let lock = folder.lock()?.ok_or_else(|| Error::Busy(path.to_owned()))?;
        let (store, checkpoint) = if settings.fleet || settings.uploaded {
            let checkpoint = Checkpoint::of_log(&folder)?;
            checkpoint.repair(&folder)?;
            (Sqlite::open(None)?, checkpoint)
        } else {
            let mut store = super::embedded_store(&folder)?;
            let checkpoint = super::repair(&folder, &mut store, false)?;
            (store, checkpoint)
        };
        let tidy = checkpoint.tidy;
        let mut committer = Committer::new(
            Box::new(store),
            Some(Files::open(
                folder,
                lock,
                checkpoint,
                settings.clone(),
                Clock::default(),
                u64::MAX,
            )?),
        );
        committer.open()?;
        Ok(Self { committer, settings, tidy })
    }

    /// The latest settings, for making lines.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Appends lines to the log, all or none.
    pub fn append(&mut self, lines: Vec<Line>) -> Result<(), Error> {
        self.committer.commit(&mut vec![Change { lines, ..Change::default() }])
    }

    /// Syncs the log and frees the folder.
    pub fn close(self) -> Result<(), Error> {
        self.committer.close(self.tidy)
    }
}

fn stored_checkpoint(path: &Path) -> Result<Option<Checkpoint>, Error> {
    Sqlite::peek(&Folder::at(path).state_path(), Checkpoint::KEY)?
        .map(|record| record.value())
        .transpose()
}

/// The length and last link that the crawl's state records for its log, which show whether lines were taken off
/// the end. `None` where the folder has no state, or a crawl is using it. Nothing is changed.
pub fn committed_log_end(path: &Path) -> Result<Option<(u64, Chain)>, Error> {
    Ok(stored_checkpoint(path)?.map(|checkpoint| checkpoint.log_end()))
}

/// Fails where the log is shorter than the state records, since the lost lines may be the ones that refuse a page.
pub fn check_log_length(folder: &Folder) -> Result<(), FolderError> {
    let Ok(Some((committed, _))) = committed_log_end(folder.path()) else { return Ok(()) };
    let path = folder.log_path();
    if path.metadata().map_or(0, |file| file.len()) >= committed {
        return Ok(());
    }
    let advice = "restore it or, after a power cut, resume the crawl";
    Err(FolderError::damaged(&path, format!("it should hold {committed} bytes; {advice}")))
}

/// Whether the last process closed the folder, so that nothing can lie past that end. `None` as above.
pub fn was_closed(path: &Path) -> Result<Option<bool>, Error> {
    Ok(stored_checkpoint(path)?.map(|checkpoint| checkpoint.closed))
}
