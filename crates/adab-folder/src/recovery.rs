//! Brings a checkpoint and the files into step, after a kill, a power cut or the restore of an older state.
//!
//! The log is the truth. Whole lines past the checkpoint are taken up with their records, and only what a crash can
//! leave is cut off: a torn line, lines whose records were lost with them, and the records of one unlogged commit.

use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use adab_warc::{Reader, Record, WarcError};
use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::{Checkpoint, FileOffsets, Folder, FolderError, Place};

/// Far more of a crawl than a power cut can lose.
const UNSYNCED: SignedDuration = SignedDuration::from_mins(5);
/// Far more responses of one host than a commit holds, since a host's next request waits for the commit.
const UNLOGGED_RESPONSES: usize = 8;

/// Why the files may be shorter than their own evidence says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    /// No reason is known, so a loss of more than a crash explains is an error.
    Unexplained,
    /// The state is ahead of the files.
    PowerCut,
    /// The operator knows of it.
    Accepted,
}

/// The fields that tie a line to the archive.
#[derive(Deserialize)]
struct Logged {
    time: Timestamp,
    url: String,
    sent_at: Option<Timestamp>,
    warc: Option<Place>,
    rendered: Option<Place>,
}

impl Logged {
    /// Whether the record was written with this line. Requests and revisits have no place in a line.
    fn wrote(&self, record: &Record) -> bool {
        let date = record.field("WARC-Date").and_then(|date| date.parse::<Timestamp>().ok());
        record.target() == Some(&self.url) && date == self.sent_at
    }
}

impl Checkpoint {
    /// Moves to the end of the whole lines and their records, and cuts off the rest. The caller holds the lock.
    pub fn recover(&mut self, folder: &Folder) -> Result<(), FolderError> {
        if let Some((path, length)) = self.synced.shortfall(folder) {
            return Err(folder.cut(&path, format!("it should hold at least {length} bytes")));
        }
        // Only a file that was finished and synced can have been moved away.
        let is_missing = self.written.warc_length != self.synced.warc_length
            && !folder.warc_path().join(&self.written.warc).is_file();
        if is_missing || self.written.shortfall(folder).is_some() {
            self.written = self.synced.clone();
            self.redo_from.get_or_insert(self.written.log);
            // A resume must not take the lines that point into a lost file.
            return if is_missing {
                self.written.cut(folder)
            } else {
                self.take_up(folder, Loss::PowerCut)
            };
        }
        self.take_up(folder, Loss::Unexplained)
    }

    /// The checkpoint for a new state over whatever the folder still holds, although its ends may have been lost.
    pub fn accepting_loss(folder: &Folder) -> Result<Self, FolderError> {
        let mut checkpoint = Self::empty(false);
        checkpoint.take_up(folder, Loss::Accepted)?;
        Ok(checkpoint)
    }

    fn take_up(&mut self, folder: &Folder, loss: Loss) -> Result<(), FolderError> {
        let mut end = self.written.clone();
        let last_capture = end.pass_lines(folder, loss)?;
        if loss != Loss::Accepted {
            folder.check_recorded_end(end.log)?;
        }
        end.pass_records(folder, last_capture.as_ref(), loss)?;
        end.cut(folder)?;
        if end.log > self.written.log {
            end.sync(folder)?;
            self.unread_from.get_or_insert(self.written.log);
            self.unqueued_from.get_or_insert(self.written.log);
            self.tidy = false;
            self.synced = end.clone();
            self.written = end;
        }
        Ok(())
    }
}

impl FileOffsets {
    /// Moves past the lines that follow, and the records that they point to. Returns the last line that wrote any.
    fn pass_lines(&mut self, folder: &Folder, loss: Loss) -> Result<Option<Logged>, FolderError> {
        let mut log = folder.log()?;
        log.skip_to(self.log)?;
        let (mut length, mut chain) = (self.log, self.chain);
        // A broken link further on stays in the log for `verify` to report.
        let mut is_this_log = (self.log == 0).then_some(true);
        let mut warc_lengths = HashMap::<String, Option<u64>>::default();
        let mut first_unbacked: Option<(Timestamp, PathBuf)> = None;
        let (mut last_capture, mut is_warc_cut) = (None, false);
        while let Some(raw) = log.next_raw()? {
            let follows = chain.follow(raw.bytes);
            let is_this_log = *is_this_log.get_or_insert(follows);
            length += raw.bytes.len() as u64 + 1;
            let Ok(line) = raw.parse::<Logged>() else { continue };
            if !is_this_log {
                return Err(folder.bad_state("belongs to another log than this folder's"));
            }
            for place in line.warc.iter().chain(&line.rendered) {
                let path = || folder.warc_path().join(&place.file);
                // A file that is missing was finished and moved away.
                let held = *warc_lengths
                    .entry(place.file.clone())
                    .or_insert_with(|| path().metadata().ok().map(|file| file.len()));
                let is_short =
                    held.is_some_and(|held| held < place.offset.saturating_add(place.length));
                if is_short && loss != Loss::Accepted {
                    first_unbacked.get_or_insert_with(|| (line.time, path()));
                }
            }
            if let Some((since, path)) = &first_unbacked {
                if loss == Loss::Unexplained && line.time.duration_since(*since) > UNSYNCED {
                    return Err(folder.cut(path, "the log points past its end"));
                }
                continue;
            }
            line.warc.iter().chain(&line.rendered).for_each(|place| self.reach(place));
            is_warc_cut = warc_lengths
                .get(&self.warc)
                .copied()
                .flatten()
                .is_some_and(|held| held < self.warc_length);
            self.log = length;
            self.chain = chain;
            if line.sent_at.is_some() && line.warc.is_some() {
                last_capture = Some(line);
            }
        }
        if is_warc_cut {
            // New records must not take the places of the lost ones.
            self.warc.clear();
            self.warc_length = 0;
        }
        Ok(last_capture)
    }

    /// Moves to the end of a record, unless that lies behind.
    fn reach(&mut self, place: &Place) {
        let Some(number) = Folder::warc_number(Path::new(&place.file)) else { return };
        let end = (number.saturating_add(1), place.offset.saturating_add(place.length));
        let is_closed = self.warc.is_empty() && number < self.warcs;
        if end > (self.warcs, self.warc_length) && !is_closed {
            self.warc.clone_from(&place.file);
            (self.warcs, self.warc_length) = end;
        }
    }

    /// Moves past the records that follow, as far as the last that `last_capture` wrote.
    fn pass_records(
        &mut self,
        folder: &Folder,
        last_capture: Option<&Logged>,
        loss: Loss,
    ) -> Result<(), FolderError> {
        let mut unlogged = HashMap::<String, usize>::default();
        for path in folder.warc_files()? {
            let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let start = match Folder::warc_number(&path) {
                _ if file == self.warc => self.warc_length,
                Some(number) if number >= self.warcs => 0,
                _ => continue,
            };
            for_each_record(&path, start, |record, end| {
                let is_erased = record.is_erased() && last_capture.is_some();
                if is_erased || last_capture.is_some_and(|line| line.wrote(record)) {
                    self.reach(&Place::new(file.clone(), end, 0));
                    unlogged.clear();
                } else if matches!(record.kind(), "response" | "revisit") {
                    let host = record.target().and_then(|url| url.split('/').nth(2));
                    *unlogged.entry(host.unwrap_or_default().to_owned()).or_default() += 1;
                }
            })?;
        }
        if loss == Loss::Unexplained && unlogged.values().any(|&count| count > UNLOGGED_RESPONSES) {
            let count: usize = unlogged.values().sum();
            let cause =
                format!("the archive holds {count} responses that come after its last line");
            return Err(folder.cut(&folder.log_path(), cause));
        }
        Ok(())
    }
}

/// Gives each whole record from a byte on, without its block, and the byte at which it ends.
fn for_each_record(
    path: &Path,
    start: u64,
    mut visit: impl FnMut(&Record, u64),
) -> Result<(), FolderError> {
    let mut file = File::open(path).map_err(FolderError::io(path))?;
    let length = file.metadata().map_err(FolderError::io(path))?.len();
    file.seek(SeekFrom::Start(start)).map_err(FolderError::io(path))?;
    let reader =
        Reader::new(BufReader::new(file)).map_err(|error| FolderError::damaged(path, error))?;
    let mut records = reader.block_limit(0).peekable();
    while let Some(record) = records.next() {
        let record = match record {
            Ok(record) => record,
            // A disk that fails says nothing of what the file holds.
            Err(WarcError::Io(_, cause)) if cause.raw_os_error().is_some() => {
                return Err(FolderError::io(path)(cause));
            }
            Err(_) => break,
        };
        let end = match records.peek() {
            None => length,
            Some(Ok(next)) => start + next.offset,
            Some(Err(WarcError::Cut(at) | WarcError::Malformed(at, _) | WarcError::Io(at, _))) => {
                start + at
            }
        };
        visit(&record, end);
    }
    Ok(())
}
