//! The two files that only grow, the log and the archive.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use adab_folder::{Folder, FolderError, Place, Settings};

use super::extent::{Extent, Mark, warc_name};
use crate::store::Change;
use crate::{Clock, records};

/// How much work a power cut can lose. A kill loses none.
const SYNC_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Files {
    folder: Folder,
    settings: Arc<Settings>,
    clock: Clock,
    warc_size: u64,
    log: File,
    warc: Option<File>,
    mark: Mark,
    committed: Extent,
    lines: Vec<u8>,
    records: Vec<u8>,
    /// A sync in the background, and the extent that it makes durable.
    syncing: Option<(JoinHandle<io::Result<()>>, Extent)>,
    last_sync: Instant,
    _lock: File,
}

impl Files {
    /// Opens files that have been repaired to the mark.
    pub(crate) fn open(
        folder: Folder,
        lock: File,
        mark: Mark,
        settings: Arc<Settings>,
        clock: Clock,
        warc_size: u64,
    ) -> Result<Self, FolderError> {
        fs::create_dir_all(folder.warc_path()).map_err(FolderError::io(&folder.warc_path()))?;
        let last_warc =
            Some(folder.warc_path().join(&mark.written.warc)).filter(|path| path.is_file());
        Ok(Self {
            log: append(&mark.written.log_file(&folder).0)?,
            warc: last_warc.as_deref().map(append).transpose()?,
            committed: mark.written.clone(),
            mark: Mark { tidy: false, closed: false, ..mark },
            lines: Vec::new(),
            records: Vec::new(),
            syncing: None,
            last_sync: Instant::now(),
            _lock: lock,
            folder,
            settings,
            clock,
            warc_size,
        })
    }

    pub(super) fn log_length(&self) -> u64 {
        self.mark.written.log
    }

    pub(super) fn synced_length(&self) -> u64 {
        self.mark.synced.log
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn warc_is_full(&self) -> bool {
        self.mark.written.warc_length >= self.warc_size
    }

    pub(super) fn segment_has_lines(&self) -> bool {
        self.mark.written.log_file(&self.folder).1 > 0
    }

    /// Finishes the log's segment and the WARC file, and returns the mark to commit.
    pub(super) fn seal(&mut self) -> Result<&Mark, FolderError> {
        self.sync()?;
        let written = &mut self.mark.written;
        (written.segment, written.warc, written.warc_length) =
            (Some(written.log), String::new(), 0);
        (self.log, self.warc) = (append(&written.log_file(&self.folder).0)?, None);
        self.mark.synced = written.clone();
        Ok(&self.mark)
    }

    /// Writes the changes' records and lines, fills in their places, and returns the mark to commit.
    pub(super) fn append(&mut self, changes: &mut [Change]) -> Result<&Mark, FolderError> {
        for change in changes {
            if !change.records.is_empty() {
                self.add_records(change)?;
            }
            for line in &change.lines {
                self.mark.written.chain.write(line, &mut self.lines);
            }
        }
        // Records first, so that a reader never finds a line that points past the archive's end.
        self.write_records()?;
        self.log.write_all(&self.lines).map_err(FolderError::io(&self.folder.log_path()))?;
        self.mark.written.log += self.lines.len() as u64;
        recycle(&mut self.lines);
        self.keep_syncing().map_err(FolderError::io(self.folder.path()))?;
        Ok(&self.mark)
    }

    pub(super) fn committed(&mut self) {
        self.committed.clone_from(&self.mark.written);
    }

    fn add_records(&mut self, change: &mut Change) -> Result<(), FolderError> {
        if self.warc.is_none() || self.warc_is_full() {
            self.rotate()?;
        }
        let written = &mut self.mark.written;
        let in_lines =
            change.lines.iter_mut().flat_map(|line| [&mut line.warc, &mut line.rendered]);
        let previous =
            change.settled.iter_mut().filter_map(|settled| settled.task.previous.as_deref_mut());
        let places = in_lines
            .chain(previous.flat_map(|previous| [&mut previous.warc, &mut previous.rendered]));
        for place in places.flatten().filter(|place| place.file.is_empty()) {
            *place = Place {
                file: written.warc.clone(),
                offset: written.warc_length + place.offset,
                length: place.length,
            };
        }
        written.warc_length += change.records.len() as u64;
        self.records.extend_from_slice(&std::mem::take(&mut change.records));
        if self.records.len() > 256 << 10 { self.write_records() } else { Ok(()) }
    }

    fn write_records(&mut self) -> Result<(), FolderError> {
        if let Some(warc) = self.warc.as_mut().filter(|_| !self.records.is_empty()) {
            warc.write_all(&self.records)
                .map_err(FolderError::io(&self.folder.warc_path().join(&self.mark.written.warc)))?;
        }
        recycle(&mut self.records);
        Ok(())
    }

    fn rotate(&mut self) -> Result<(), FolderError> {
        self.write_records()?;
        let written = &mut self.mark.written;
        if let Some(full) = self.warc.take() {
            full.sync_data()
                .map_err(FolderError::io(&self.folder.warc_path().join(&written.warc)))?;
        }
        written.warc = warc_name(written.warcs, &self.settings.worker);
        written.warcs += 1;
        let path = self.folder.warc_path().join(&written.warc);
        self.warc = Some(File::create_new(&path).map_err(FolderError::io(&path))?);
        File::open(self.folder.warc_path()).and_then(|folder| folder.sync_all()).ok();
        records::warcinfo(&written.warc, &self.settings, self.clock.now(), &mut self.records);
        written.warc_length = self.records.len() as u64;
        Ok(())
    }

    /// Syncs now and then on another thread, so that the crawl never waits for the disk.
    fn keep_syncing(&mut self) -> io::Result<()> {
        if let Some((thread, extent)) = self.syncing.take_if(|(thread, _)| thread.is_finished()) {
            thread.join().unwrap_or_else(|_| Err(io::Error::other("the sync was cut short")))?;
            self.mark.synced = extent;
        }
        if self.syncing.is_none() && self.last_sync.elapsed() >= SYNC_EVERY {
            let files = [&self.log]
                .into_iter()
                .chain(&self.warc)
                .map(File::try_clone)
                .collect::<io::Result<Vec<File>>>()?;
            let thread = std::thread::Builder::new()
                .spawn(move || files.iter().try_for_each(File::sync_data))?;
            (self.syncing, self.last_sync) =
                (Some((thread, self.mark.written.clone())), Instant::now());
        }
        Ok(())
    }

    fn sync(&mut self) -> Result<(), FolderError> {
        self.syncing = None;
        [&self.log]
            .into_iter()
            .chain(&self.warc)
            .try_for_each(File::sync_data)
            .map_err(FolderError::io(self.folder.path()))?;
        self.mark.synced = self.mark.written.clone();
        Ok(())
    }

    pub(super) fn close(&mut self, tidy: bool) -> Result<&Mark, FolderError> {
        self.sync()?;
        (self.mark.tidy, self.mark.closed) = (tidy, true);
        Ok(&self.mark)
    }
}

impl Drop for Files {
    /// After a failed write, as on a full disk, this leaves whole files. If it fails too, the next start repairs them.
    fn drop(&mut self) {
        let _ = self.committed.cut(&self.folder);
    }
}

fn append(path: &Path) -> Result<File, FolderError> {
    OpenOptions::new().append(true).create(true).open(path).map_err(FolderError::io(path))
}

/// Empties a buffer, and gives back what one huge page made it grow to.
fn recycle(buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.shrink_to(1 << 20);
}
