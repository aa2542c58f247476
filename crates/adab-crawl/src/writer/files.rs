//! The two files that only grow, the log and the archive.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use adab_folder::{Checkpoint, FileOffsets, Folder, FolderError, LogPoint, Settings};
use adab_signing::Signer;
use adab_warc::{Draft, Packing};
use jiff::Timestamp;

use super::appender::Appender;
use crate::Clock;
use crate::store::Change;

/// How much work a power cut can lose. A kill loses none.
const SYNC_EVERY: Duration = Duration::from_secs(10);
/// A fast crawl syncs after this many bytes, so that the disk works alongside it and little waits in memory.
const SYNC_BYTES: usize = 16 << 20;

pub(crate) struct Files {
    folder: Folder,
    settings: Arc<Settings>,
    clock: Clock,
    warc_size: u64,
    log: Appender,
    warc: Option<Appender>,
    checkpoint: Checkpoint,
    committed: FileOffsets,
    /// A sync in the background, and the offsets that it makes durable.
    syncing: Option<(JoinHandle<Result<(), FolderError>>, FileOffsets)>,
    last_sync: Instant,
    bytes_since_sync: usize,
    signer: Option<Signer>,
    _lock: File,
}

impl Files {
    /// Opens files that have been repaired to the checkpoint.
    pub(crate) fn open(
        folder: Folder,
        lock: File,
        checkpoint: Checkpoint,
        settings: Arc<Settings>,
        clock: Clock,
        warc_size: u64,
    ) -> Result<Self, FolderError> {
        fs::create_dir_all(folder.warc_path()).map_err(FolderError::io(&folder.warc_path()))?;
        folder.unsign_log_past(checkpoint.written.log)?;
        let last_warc =
            Some(folder.warc_path().join(&checkpoint.written.warc)).filter(|path| path.is_file());
        Ok(Self {
            log: Appender::open(checkpoint.written.log_file(&folder).0)?,
            warc: last_warc.map(Appender::open).transpose()?,
            committed: checkpoint.written.clone(),
            checkpoint: Checkpoint { tidy: false, closed: false, ..checkpoint },
            syncing: None,
            last_sync: Instant::now(),
            bytes_since_sync: 0,
            signer: None,
            _lock: lock,
            folder,
            settings,
            clock,
            warc_size,
        })
    }

    /// The same files, whose log is signed whenever a segment or the process ends (I9).
    pub(crate) fn signed_by(mut self, signer: Option<Signer>) -> Self {
        self.signer = signer;
        self
    }

    /// Signs the lines that are committed. They must have been synced.
    fn sign(&self) -> Result<(), FolderError> {
        let Some(signer) = self.signer.as_ref().filter(|_| self.committed.log > 0) else {
            return Ok(());
        };
        let worker = self.settings.worker.to_string();
        let point = LogPoint { worker, bytes: self.committed.log, link: self.committed.chain };
        self.folder.sign_log(&point, signer)
    }

    pub(super) fn log_length(&self) -> u64 {
        self.checkpoint.written.log
    }

    pub(super) fn synced_length(&self) -> u64 {
        self.checkpoint.synced.log
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn warc_is_full(&self) -> bool {
        self.checkpoint.written.warc_length >= self.warc_size
    }

    pub(super) fn segment_has_lines(&self) -> bool {
        self.checkpoint.written.log_file(&self.folder).1 > 0
    }

    /// Finishes the log's segment and the WARC file, and returns the checkpoint to commit.
    pub(super) fn seal(&mut self) -> Result<&Checkpoint, FolderError> {
        self.sync()?;
        self.sign()?;
        let written = &mut self.checkpoint.written;
        (written.segment, written.warc, written.warc_length) =
            (Some(written.log), String::new(), 0);
        (self.log, self.warc) = (Appender::open(written.log_file(&self.folder).0)?, None);
        self.checkpoint.synced = written.clone();
        Ok(&self.checkpoint)
    }

    /// Writes the changes' records and lines, fills in their places, and returns the checkpoint to commit.
    pub(super) fn append(&mut self, changes: &mut [Change]) -> Result<&Checkpoint, FolderError> {
        for change in changes {
            if !change.records.is_empty() {
                self.add_records(change)?;
            }
            let (mut text, written) =
                (std::mem::take(&mut change.unlinked), &mut self.checkpoint.written);
            written.chain.link(&mut text);
            text.reserve(change.lines.len() * 1024);
            change.lines.iter().for_each(|line| written.chain.write(line, &mut text));
            written.log += text.len() as u64;
            self.bytes_since_sync += text.len();
            self.log.push(text);
        }
        // Records first, so that a reader never finds a line that points past the archive's end.
        self.warc.iter_mut().chain([&mut self.log]).try_for_each(Appender::flush)?;
        self.keep_syncing()?;
        Ok(&self.checkpoint)
    }

    /// Records with the next commit that the frontier knows all of the log.
    pub(super) fn replayed(&mut self) {
        self.checkpoint.unqueued_from = None;
    }

    pub(super) fn committed(&mut self) {
        self.committed.clone_from(&self.checkpoint.written);
    }

    fn add_records(&mut self, change: &mut Change) -> Result<(), FolderError> {
        let warc = match self.warc.take() {
            Some(warc) if !self.warc_is_full() => warc,
            full => self.next_warc(full)?,
        };
        let written = &mut self.checkpoint.written;
        let in_lines =
            change.lines.iter_mut().flat_map(|line| [&mut line.warc, &mut line.rendered]);
        let previous =
            change.settled.iter_mut().filter_map(|settled| settled.task.previous.as_deref_mut());
        let places = in_lines
            .chain(previous.flat_map(|previous| [&mut previous.warc, &mut previous.rendered]));
        for place in places.flatten().filter(|place| place.file.is_empty()) {
            place.file.clone_from(&written.warc);
            place.offset += written.warc_length;
        }
        written.warc_length += change.records.len() as u64;
        self.bytes_since_sync += change.records.len();
        self.warc.insert(warc).push(std::mem::take(&mut change.records));
        Ok(())
    }

    fn next_warc(&mut self, full: Option<Appender>) -> Result<Appender, FolderError> {
        if let Some(mut full) = full {
            full.flush()?;
            full.sync()()?;
        }
        let written = &mut self.checkpoint.written;
        written.warc = Folder::warc_name(written.warcs, &self.settings.worker);
        written.warcs += 1;
        let mut warc = Appender::create(self.folder.warc_path().join(&written.warc))?;
        File::open(self.folder.warc_path()).and_then(|folder| folder.sync_all()).ok();
        let mut info = Vec::new();
        warcinfo(&written.warc, &self.settings, self.clock.now(), &mut info);
        written.warc_length = info.len() as u64;
        warc.push(info);
        Ok(warc)
    }

    /// Syncs now and then on another thread, so that the crawl never waits for the disk.
    fn keep_syncing(&mut self) -> Result<(), FolderError> {
        if self.syncing.as_ref().is_some_and(|(thread, _)| thread.is_finished()) {
            self.end_syncing()?;
        }
        let is_due = self.bytes_since_sync >= SYNC_BYTES || self.last_sync.elapsed() >= SYNC_EVERY;
        if self.syncing.is_none() && is_due {
            let thread = std::thread::Builder::new().spawn(self.sync_of_both());
            let thread = thread.map_err(FolderError::io(self.path()))?;
            self.syncing = Some((thread, self.checkpoint.written.clone()));
            (self.last_sync, self.bytes_since_sync) = (Instant::now(), 0);
        }
        Ok(())
    }

    /// The kernel reports a failed write to one sync only, so none may go unheard.
    fn end_syncing(&mut self) -> Result<(), FolderError> {
        let Some((thread, offsets)) = self.syncing.take() else { return Ok(()) };
        let cut_short =
            |_| FolderError::io(self.path())(io::Error::other("the sync was cut short"));
        thread.join().map_err(cut_short)??;
        self.checkpoint.synced = offsets;
        Ok(())
    }

    fn sync_of_both(&self) -> impl FnOnce() -> Result<(), FolderError> + use<> {
        let syncs: Vec<_> = self.warc.iter().chain([&self.log]).map(Appender::sync).collect();
        move || syncs.into_iter().try_for_each(|sync| sync())
    }

    fn sync(&mut self) -> Result<(), FolderError> {
        self.end_syncing()?;
        self.sync_of_both()()?;
        self.checkpoint.synced = self.checkpoint.written.clone();
        Ok(())
    }

    pub(super) fn close(&mut self, tidy: bool) -> Result<&Checkpoint, FolderError> {
        self.sync()?;
        if self.checkpoint.written.segment.is_none() {
            self.sign()?;
            self.folder.record_end(&self.checkpoint.written)?;
        }
        self.checkpoint.tidy = tidy;
        self.checkpoint.closed = true;
        Ok(&self.checkpoint)
    }
}

impl Drop for Files {
    /// After a failed write, as on a full disk, this leaves whole files. If it fails too, the next start repairs them.
    fn drop(&mut self) {
        let _ = self.committed.cut(&self.folder);
    }
}

/// The record that opens each file.
fn warcinfo(file: &str, settings: &Settings, now: Timestamp, out: &mut Vec<u8>) {
    let identity = &settings.policy.identity;
    let fields = format!(
        "software: adab/{}\r\nformat: WARC File Format 1.1\r\noperator: {}\r\nrobots: obey\r\nhttp-header-user-agent: {}\r\n",
        settings.version,
        identity.contact().unwrap_or_default(),
        identity.user_agent(),
    );
    let draft = Draft::new("warcinfo", now).field("WARC-Filename", file);
    draft.write("application/warc-fields", b"", fields.as_bytes(), Packing::Deflate, out);
}
