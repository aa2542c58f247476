//! The checkpoint in `state.sqlite`, which is all that tools other than the crawler need of that file.

use std::fs::File;
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use crate::{Checkpoint, Folder, FolderError};

/// SQLite's layer that takes no locks of its own. The folder's lock stands in for them.
const NO_LOCKS: &str = if cfg!(windows) { "win32-none" } else { "unix-none" };

impl Folder {
    /// The checkpoint that the crawl's state records, which shows whether lines were taken off the log's end. It is
    /// `None` where the folder has no state, or a crawl is using it. Nothing is written.
    pub fn checkpoint(&self) -> Result<Option<Checkpoint>, FolderError> {
        let lock = File::open(self.lock_path()).ok();
        let is_in_use = lock.as_ref().is_some_and(|lock| {
            matches!(lock.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock))
        });
        if is_in_use { Ok(None) } else { self.read_checkpoint() }
    }

    /// Fails where the log is shorter than the state records, since the lost lines may be the ones that refuse a page.
    pub fn check_log_length(&self) -> Result<(), FolderError> {
        let Ok(Some(checkpoint)) = self.checkpoint() else { return Ok(()) };
        let (path, committed) = (self.log_path(), checkpoint.written.log);
        if path.metadata().map_or(0, |file| file.len()) >= committed {
            return Ok(());
        }
        let advice = "restore it or, after a power cut, resume the crawl";
        Err(FolderError::damaged(&path, format!("it should hold {committed} bytes; {advice}")))
    }

    /// The error for a folder that has output and no state.
    pub fn lost_state(&self) -> FolderError {
        FolderError::damaged(
            &self.state_path(),
            "it is missing or empty, but the folder holds a crawl's output; restore it, or crawl into a new folder",
        )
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
            .map_err(|error| FolderError::damaged(&path, error))?;
        let checkpoint = json.as_deref().map(serde_json::from_str).transpose();
        checkpoint.map_err(|error| FolderError::damaged(&path, error))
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
