//! How far the log and the archive reach.

use std::fs::{self, OpenOptions};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Chain, Folder, FolderError};

/// The ends of the log and the archive at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileOffsets {
    /// The log's length.
    pub log: u64,
    /// The link of its last line.
    pub chain: Chain,
    /// The byte at which the log's last segment starts, where it is kept in segments for uploading.
    pub segment: Option<u64>,
    /// How many WARC files there are.
    pub warcs: u32,
    /// The name of the one that is open, or nothing.
    pub warc: String,
    /// Its length.
    pub warc_length: u64,
}

/// What the store records of the files with each commit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    /// What outlasts a kill.
    pub written: FileOffsets,
    /// What outlasts a power cut.
    pub synced: FileOffsets,
    /// Whether the process ended with no request in flight.
    pub tidy: bool,
    /// Whether it ended with nothing written past the checkpoint.
    pub closed: bool,
    /// The byte from which lines were lost, until the crawler has queued their URLs again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redo_from: Option<u64>,
    /// The byte from which lines were found past an earlier checkpoint, until the state holds the waits, stops,
    /// documents and downloads that they record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread_from: Option<u64>,
    /// The same for the frontier, which only a crawl can bring up to date, since that depends on its scope.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unqueued_from: Option<u64>,
}

impl Checkpoint {
    /// The key that a state holds it under.
    pub const KEY: &str = "mark";

    /// The checkpoint of a folder with no output.
    pub fn empty(in_segments: bool) -> Self {
        let offsets = FileOffsets { segment: in_segments.then_some(0), ..FileOffsets::default() };
        Self {
            written: offsets.clone(),
            synced: offsets,
            tidy: true,
            closed: true,
            ..Self::default()
        }
    }

    /// A checkpoint at the log's last whole line that leaves the archive alone, for a folder whose state is elsewhere.
    pub(crate) fn of_log(folder: &Folder) -> Result<Self, FolderError> {
        let (mut log, mut written) = (folder.log()?, FileOffsets::default());
        while let Some(line) = log.next_raw()? {
            // A broken link stays in the log for `verify` to report.
            written.chain.follow(line.bytes);
            written.log += line.bytes.len() as u64 + 1;
        }
        written.warcs = u32::MAX;
        Ok(Self { synced: written.clone(), written, ..Self::default() })
    }
}

impl FileOffsets {
    /// The file that lines are appended to, and its length.
    pub fn log_file(&self, folder: &Folder) -> (PathBuf, u64) {
        match self.segment {
            Some(start) => (folder.segment_path(start), self.log - start),
            None => (folder.log_path(), self.log),
        }
    }

    /// A file that is shorter than it should be. A missing WARC was moved away whole, as finished ones may be.
    pub(crate) fn shortfall(&self, folder: &Folder) -> Option<(PathBuf, u64)> {
        let warc = Some(folder.warc_path().join(&self.warc)).filter(|path| path.is_file());
        let files =
            [self.log_file(folder)].into_iter().chain(warc.map(|path| (path, self.warc_length)));
        files.into_iter().find(|(path, length)| length_of(path) < *length)
    }

    /// Makes the log and the open WARC file outlast a power cut.
    pub(crate) fn sync(&self, folder: &Folder) -> Result<(), FolderError> {
        let paths = [folder.warc_path().join(&self.warc), self.log_file(folder).0];
        for path in paths.iter().filter(|path| path.is_file()) {
            let file = OpenOptions::new().append(true).open(path);
            file.and_then(|file| file.sync_data()).map_err(FolderError::io(path))?;
        }
        Ok(())
    }

    /// Removes whatever lies past these offsets.
    pub fn cut(&self, folder: &Folder) -> Result<(), FolderError> {
        let truncate = |path: &Path, length| match length_of(path) > length {
            true => OpenOptions::new()
                .write(true)
                .open(path)
                .and_then(|file| file.set_len(length))
                .map_err(FolderError::io(path)),
            false => Ok(()),
        };
        let (log, length) = self.log_file(folder);
        truncate(&log, length)?;
        for path in folder.warc_files()? {
            if path.ends_with(&self.warc) && !self.warc.is_empty() {
                truncate(&path, self.warc_length)?;
            } else if Folder::warc_number(&path).is_some_and(|number| number >= self.warcs) {
                fs::remove_file(&path).map_err(FolderError::io(&path))?;
            }
        }
        Ok(())
    }

    /// The WARC files and then the log segments that were finished when these offsets were sealed.
    pub fn finished_files(&self, folder: &Folder) -> Result<Vec<PathBuf>, FolderError> {
        let warcs = folder
            .warc_files()?
            .into_iter()
            .filter(|path| Folder::warc_number(path).is_some_and(|number| number < self.warcs));
        Ok(warcs
            .chain(
                folder
                    .segments()?
                    .into_iter()
                    .filter(|(start, _)| *start < self.log)
                    .map(|(_, path)| path),
            )
            .collect())
    }
}

fn length_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}
