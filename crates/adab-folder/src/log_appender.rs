//! Adds lines to the log of a folder that no crawl is using, as a takedown does.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;

use crate::{Checkpoint, Folder, FolderError, Line, Settings};

/// A folder that is locked and repaired, so that lines can be added to its log.
pub struct LogAppender {
    folder: Folder,
    settings: Settings,
    checkpoint: Checkpoint,
    /// Whether the state is in the folder, and not in a fleet's database or on another machine.
    has_state: bool,
    _lock: File,
}

impl LogAppender {
    /// Opens a crawl's folder. It stays locked until this is dropped or closed.
    pub fn open(path: &Path) -> Result<Self, FolderError> {
        let folder = Folder::at(path);
        let settings =
            folder.settings()?.pop().ok_or_else(|| FolderError::NotACrawl(path.to_owned()))?;
        let _lock = folder.lock()?.ok_or_else(|| FolderError::Busy(path.to_owned()))?;
        let stored =
            if settings.fleet || settings.uploaded { None } else { folder.read_checkpoint()? };
        let has_state = stored.is_some();
        let mut checkpoint = match stored {
            Some(checkpoint) => checkpoint,
            None if settings.fleet || settings.uploaded || !folder.has_output()? => {
                Checkpoint::of_log(&folder)?
            }
            None => return Err(folder.lost_state()),
        };
        checkpoint.recover(&folder)?;
        checkpoint.closed = false;
        let appender = Self { folder, settings, checkpoint, has_state, _lock };
        appender.commit()?;
        Ok(appender)
    }

    /// The latest settings, for making lines.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Appends lines to the log, durably.
    pub fn append(&mut self, lines: Vec<Line>) -> Result<(), FolderError> {
        let (mut written, mut text) = (self.checkpoint.written.clone(), Vec::new());
        for line in &lines {
            written.chain.write(line, &mut text);
        }
        let path = written.log_file(&self.folder).0;
        let write = || {
            let mut log = OpenOptions::new().create(true).append(true).open(&path)?;
            log.write_all(&text)?;
            log.sync_data()
        };
        write().map_err(FolderError::io(&path))?;
        written.log += text.len() as u64;
        self.checkpoint.written = written;
        self.commit()
    }

    /// Records that nothing lies past the log's end, and frees the folder.
    pub fn close(mut self) -> Result<(), FolderError> {
        self.checkpoint.written.sync(&self.folder)?;
        if !self.settings.uploaded {
            self.folder.record_end(&self.checkpoint.written)?;
        }
        self.checkpoint.synced = self.checkpoint.written.clone();
        self.checkpoint.closed = true;
        self.commit()
    }

    fn commit(&self) -> Result<(), FolderError> {
        if self.has_state { self.folder.write_checkpoint(&self.checkpoint) } else { Ok(()) }
    }
}
