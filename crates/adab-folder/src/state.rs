//! What shows that a log has its end: the checkpoint in `state.sqlite`, and `signals.end`.

use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use adab_io::replace_file;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde::{Deserialize, Serialize};

use crate::folder::read_lines;
use crate::{Checkpoint, FORMAT, FileOffsets, Folder, FolderError};

/// `signals.end`: the log's length when a process last closed it.
#[derive(Serialize, Deserialize)]
struct LogEnd {
    format: u32,
    bytes: u64,
}

struct InUse;

/// SQLite's layer that takes no locks of its own. The folder's lock stands in for them.
const NO_LOCKS: &str = if cfg!(windows) { "win32-none" } else { "unix-none" };

impl Folder {
    /// The checkpoint that the crawl's state records, which shows whether lines were taken off the log's end. It is
    /// `None` where the folder has no state, or a crawl is using it. Nothing is written.
    pub fn checkpoint(&self) -> Result<Option<Checkpoint>, FolderError> {
        match self.lock_to_read() {
            Err(InUse) => Ok(None),
            Ok(_lock) => self.read_checkpoint(),
        }
    }

    /// Reads from the crawl's state without changing it. `None` where there is none, or a crawl is using it.
    pub fn read_state<T>(
        &self,
        read: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<Option<T>, FolderError> {
        let path = self.state_path();
        let (Ok(_lock), true) = (self.lock_to_read(), path.exists()) else { return Ok(None) };
        let value = open_to_read(&path).and_then(|db| read(&db));
        value.map(Some).map_err(|error| FolderError::damaged(&path, error))
    }

    /// Fails unless the log is known to have its end, since lost lines may be the ones that refuse a page.
    pub fn check_log_length(&self) -> Result<(), FolderError> {
        // A crawl that is running has checked it.
        let Ok(_lock) = self.lock_to_read() else { return Ok(()) };
        let length = crate::packed::length_of(&self.log_path())?;
        self.check_recorded_end(length)?;
        let is_elsewhere = self.settings()?.last().is_none_or(|last| last.fleet || last.uploaded);
        if is_elsewhere {
            return Ok(());
        }
        match self.read_checkpoint()? {
            Some(checkpoint) if length < checkpoint.synced.log => {
                let cause = format!("it should hold {} bytes", checkpoint.written.log);
                Err(self.cut(&self.log_path(), cause))
            }
            Some(checkpoint) if length < checkpoint.written.log => Err(FolderError::damaged(
                &self.log_path(),
                format!(
                    "it should hold {} bytes; restore it or, after a power cut, resume the crawl",
                    checkpoint.written.log
                ),
            )),
            None if self.recorded_end()? != Some(length) => Err(self.lost_state()),
            _ => Ok(()),
        }
    }

    /// Records the log's length in `signals.end`, so that a cut shows even where the state is lost or as old.
    pub fn record_end(&self, offsets: &FileOffsets) -> Result<(), FolderError> {
        let path = self.end_path();
        let end = LogEnd { format: FORMAT, bytes: offsets.log };
        replace_file(&path, |file| Ok(serde_json::to_writer(file, &end)?))
            .map_err(FolderError::io(&path))
    }

    fn end_path(&self) -> PathBuf {
        self.path().join("signals.end")
    }

    fn recorded_end(&self) -> Result<Option<u64>, FolderError> {
        Ok(read_lines(&self.end_path(), |end: LogEnd, _| end)?.pop().map(|end| end.bytes))
    }

    pub(crate) fn check_recorded_end(&self, length: u64) -> Result<(), FolderError> {
        match self.recorded_end()? {
            Some(bytes) if length < bytes => Err(self.cut(
                &self.log_path(),
                format!("it should hold {bytes} bytes, with their records"),
            )),
            _ => Ok(()),
        }
    }

    /// Keeps a writer out while the result lives. A folder that was copied without its lock file has no writer.
    fn lock_to_read(&self) -> Result<Option<File>, InUse> {
        let Ok(lock) = File::open(self.lock_path()) else { return Ok(None) };
        match lock.try_lock_shared() {
            Err(TryLockError::WouldBlock) => Err(InUse),
            _ => Ok(Some(lock)),
        }
    }

    /// The error for a folder that has output and no state.
    pub fn lost_state(&self) -> FolderError {
        self.bad_state("is missing or empty")
    }

    /// The error for a state of which this is true.
    pub fn bad_state(&self, cause: impl Display) -> FolderError {
        FolderError::State { folder: self.path().to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn cut(&self, path: &Path, cause: impl Display) -> FolderError {
        FolderError::Cut {
            folder: self.path().to_owned(),
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }

    /// The caller holds the folder's lock.
    pub(crate) fn read_checkpoint(&self) -> Result<Option<Checkpoint>, FolderError> {
        let path = self.state_path();
        if !path.exists() {
            return Ok(None);
        }
        let select = "SELECT json FROM notes WHERE key = ?";
        let json: Option<String> = open_to_read(&path)
            .and_then(|db| db.query_row(select, [Checkpoint::KEY], |row| row.get(0)).optional())
            .map_err(|error| self.bad_state(format_args!("is damaged: {error}")))?;
        let checkpoint = json.as_deref().map(serde_json::from_str).transpose();
        checkpoint.map_err(|error| self.bad_state(format_args!("is damaged: {error}")))
    }

    /// Replaces the checkpoint, durably. The caller holds the folder's lock.
    pub(crate) fn write_checkpoint(&self, checkpoint: &Checkpoint) -> Result<(), FolderError> {
        let path = self.state_path();
        let json = serde_json::to_string(checkpoint).expect("a checkpoint has only string keys");
        let write = || {
            let db = Connection::open(sqlite_name(&path))?;
            db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;")?;
            db.execute("UPDATE notes SET json = ? WHERE key = ?", [&json, Checkpoint::KEY])
        };
        write().map(drop).map_err(|error| FolderError::io(&path)(std::io::Error::other(error)))
    }
}

/// Opens a database without changing it or making a file beside it, as a read-only connection alone would.
fn open_to_read(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let absolute = std::path::absolute(path).ok().and_then(|it| url::Url::from_file_path(it).ok());
    let uri = absolute.ok_or_else(|| rusqlite::Error::InvalidPath(path.to_owned()))?;
    if !path.with_extension("sqlite-wal").exists() {
        return Connection::open_with_flags(format!("{uri}?immutable=1"), flags);
    }
    // A kill has left commits in the write-ahead log. In exclusive mode, SQLite indexes those in memory.
    let db = Connection::open_with_flags(format!("{uri}?vfs={NO_LOCKS}"), flags)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(db)
}

/// A path as SQLite must be given it. A name that starts with `file:` would be read as a URI.
pub fn sqlite_name(path: &Path) -> PathBuf {
    if path.starts_with(".") { path.to_owned() } else { Path::new(".").join(path) }
}
