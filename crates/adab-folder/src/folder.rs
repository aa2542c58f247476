//! One worker's folder: where its files are, and the two small ones that every reader needs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Archive, FORMAT, FolderError, Log, Settings, Takedown};

/// The paths of a crawl's output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    /// The folder at this path, which need not exist yet.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a crawl was ever started here.
    pub fn exists(&self) -> bool {
        self.settings_path().is_file()
    }

    /// `signals.jsonl`.
    pub fn log_path(&self) -> PathBuf {
        self.path.join("signals.jsonl")
    }

    /// The segment of a log that starts at this byte. A log is kept in segments where it is uploaded.
    pub fn segment_path(&self, start: u64) -> PathBuf {
        self.path.join(format!("signals-{start:016}.jsonl"))
    }

    /// The byte at which the segment with this file name starts, if it is one.
    pub fn segment_start(name: &str) -> Option<u64> {
        name.strip_prefix("signals-")?.strip_suffix(".jsonl")?.split('.').next()?.parse().ok()
    }

    /// The log's segments that are here, in order, each with the byte at which it starts.
    pub fn segments(&self) -> Result<Vec<(u64, PathBuf)>, FolderError> {
        let start = |path: &Path| Self::segment_start(path.file_name()?.to_str()?);
        Ok(entries(&self.path, |_| true)?
            .into_iter()
            .filter_map(|path| Some((start(&path)?, path)))
            .collect())
    }

    /// `settings.jsonl`.
    pub fn settings_path(&self) -> PathBuf {
        self.path.join("settings.jsonl")
    }

    /// `takedowns.jsonl`.
    pub fn takedowns_path(&self) -> PathBuf {
        self.path.join("takedowns.jsonl")
    }

    /// `state.sqlite`. Other tools than the crawler read only its [checkpoint](Folder::checkpoint).
    pub fn state_path(&self) -> PathBuf {
        self.path.join("state.sqlite")
    }

    /// `warc/`.
    pub fn warc_path(&self) -> PathBuf {
        self.path.join("warc")
    }

    /// The name of a worker's WARC file, counting from 0.
    pub fn warc_name(number: u32, worker: &str) -> String {
        format!("adab-{number:05}-{worker}.warc.gz")
    }

    /// The number in such a name.
    pub fn warc_number(path: &Path) -> Option<u32> {
        path.file_name()?.to_str()?.strip_prefix("adab-")?.split_once('-')?.0.parse().ok()
    }

    /// A reader of this folder's records.
    pub fn archive(&self) -> Archive {
        Archive::new(vec![self.warc_path()])
    }

    /// `partial/`, where a download stays until it is whole. Each file is named by its record id.
    pub fn partial_path(&self) -> PathBuf {
        self.path.join("partial")
    }

    /// The archive's files, in the order that they were written.
    pub fn warc_files(&self) -> Result<Vec<PathBuf>, FolderError> {
        entries(&self.warc_path(), |path| path.to_string_lossy().ends_with(".warc.gz"))
    }

    /// Whether anything has been logged or archived here.
    pub fn has_output(&self) -> Result<bool, FolderError> {
        let segments = self.segments()?.into_iter().map(|(_, path)| path);
        let mut logs = segments
            .chain([self.log_path(), self.packed_log_path()])
            .filter_map(|log| log.metadata().ok());
        Ok(logs.any(|log| log.len() > 0) || !self.warc_files()?.is_empty())
    }

    /// The signals log, from its start.
    pub fn log(&self) -> Result<Log, FolderError> {
        Log::open(self.log_path())
    }

    /// The settings of each start, oldest first.
    pub fn settings(&self) -> Result<Vec<Settings>, FolderError> {
        read_lines(&self.settings_path(), Settings::identified_by)
    }

    /// Records a start, durably.
    pub fn add_settings(&self, settings: &Settings) -> Result<(), FolderError> {
        append_lines(&self.settings_path(), std::slice::from_ref(settings))
    }

    /// The takedowns, oldest first.
    pub fn takedowns(&self) -> Result<Vec<Takedown>, FolderError> {
        read_lines_up_to(Takedown::FORMAT, &self.takedowns_path(), |takedown, _| takedown)
    }

    /// Records takedowns, durably. Hold the folder's [lock](Folder::lock).
    pub fn add_takedowns(&self, takedowns: &[Takedown]) -> Result<(), FolderError> {
        append_lines(&self.takedowns_path(), takedowns)
    }

    pub(crate) fn lock_path(&self) -> PathBuf {
        self.path.join(".lock")
    }

    /// Makes this process the folder's one writer while the file stays open, or returns `None` if another is.
    /// A [packed](Folder::pack_log) log is unpacked, so that lines can be added.
    pub fn lock(&self) -> Result<Option<File>, FolderError> {
        let path = self.lock_path();
        let file = File::create(&path).map_err(FolderError::io(&path))?;
        match file.try_lock() {
            Ok(()) => self.unpack_log().map(|()| Some(file)),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(cause)) => Err(FolderError::Io { path, cause }),
        }
    }
}

/// A folder's wanted entries, sorted. A missing folder has none.
pub(crate) fn entries(
    folder: &Path,
    wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, FolderError> {
    let listing = match fs::read_dir(folder) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            return Ok(Vec::new());
        }
        listing => listing.map_err(FolderError::io(folder))?,
    };
    let mut paths = listing
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()
        .map_err(FolderError::io(folder))?;
    paths.retain(|path| wanted(path));
    paths.sort();
    Ok(paths)
}

fn read_text(path: &Path) -> Result<String, FolderError> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        text => text.map_err(FolderError::io(path)),
    }
}

pub(crate) fn read_lines<T: DeserializeOwned>(
    path: &Path,
    finish: impl Fn(T, &str) -> T,
) -> Result<Vec<T>, FolderError> {
    read_lines_up_to(FORMAT, path, finish)
}

fn read_lines_up_to<T: DeserializeOwned>(
    newest_format: u32,
    path: &Path,
    finish: impl Fn(T, &str) -> T,
) -> Result<Vec<T>, FolderError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let read = |(index, line): (usize, &str)| {
        let damaged = |error| FolderError::damaged(path, format!("line {}: {error}", index + 1));
        let Versioned { format } = serde_json::from_str(line).map_err(damaged)?;
        adab_io::check_format(path.display(), format, newest_format)?;
        Ok(finish(serde_json::from_str(line).map_err(damaged)?, line))
    };
    read_text(path)?.lines().enumerate().map(read).collect()
}

/// Replaces the file whole, so that a crash cannot tear it.
fn append_lines<T: Serialize>(path: &Path, values: &[T]) -> Result<(), FolderError> {
    let earlier = read_text(path)?;
    let write = |file: &mut dyn io::Write| {
        file.write_all(earlier.as_bytes())?;
        values.iter().try_for_each(|value| writeln!(file, "{}", serde_json::to_string(value)?))
    };
    adab_io::replace_file(path, write).map_err(FolderError::io(path))
}
