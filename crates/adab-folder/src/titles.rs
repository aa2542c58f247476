//! Erases the titles of taken-down pages from the log and the state (U12).

use std::fs::OpenOptions;
use std::io::{Seek, SeekFrom, Write};

use rusqlite::Connection;
use url::Url;

use crate::chain::title_field;
use crate::{Folder, FolderError, Line, Place, Takedowns, sqlite_name};

/// Where the state says that a page's content is.
#[derive(serde::Deserialize)]
struct Previous {
    warc: Option<Place>,
}

impl Folder {
    /// Overwrites the title in each line that `is_erased` picks, and returns how many that was.
    ///
    /// Every byte stays where it is, so this is safe while a crawl appends to the log. The [chain](crate::Chain)
    /// covers a title only by its hash, so every link stays too.
    pub fn erase_titles(&self, is_erased: impl Fn(&Line) -> bool) -> Result<u64, FolderError> {
        let mut titles = Vec::new();
        let (mut log, mut offset) = (self.log()?, 0);
        while let Some(raw) = log.next_raw()? {
            if let Some(field) = title_field(raw.bytes)
                && is_erased(&raw.parse()?)
            {
                titles.push((offset + field.start as u64, field.len()));
            }
            offset += raw.bytes.len() as u64 + 1;
        }
        let path = self.log_path();
        let overwrite = || {
            let mut file = OpenOptions::new().write(true).open(&path)?;
            for &(offset, length) in &titles {
                file.seek(SeekFrom::Start(offset))?;
                file.write_all(&vec![b' '; length])?;
            }
            file.sync_data()
        };
        if !titles.is_empty() {
            overwrite().map_err(FolderError::io(&path))?;
        }
        Ok(titles.len() as u64)
    }

    /// Makes the state forget what it knows of the erased pages, their titles included. Hold the folder's lock.
    pub fn forget_pages(&self, takedowns: &Takedowns) -> Result<(), FolderError> {
        let path = self.state_path();
        let forget = || -> rusqlite::Result<()> {
            let mut db = Connection::open(sqlite_name(&path))?;
            db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = ON;")?;
            let transaction = db.transaction()?;
            let mut ids: Vec<i64> = Vec::new();
            let mut select = transaction
                .prepare("SELECT id, url, previous FROM urls WHERE previous IS NOT NULL")?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let (url, previous) = (row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?);
                let warc = serde_json::from_str(previous).ok().and_then(|it: Previous| it.warc);
                if Url::parse(url).is_ok_and(|url| takedowns.covers(&url))
                    || warc.is_some_and(|place| takedowns.covers_record(&place))
                {
                    ids.push(row.get(0)?);
                }
            }
            drop(rows);
            drop(select);
            for id in &ids {
                transaction.execute("UPDATE urls SET previous = NULL WHERE id = ?", [id])?;
            }
            transaction.commit()?;
            // Earlier versions of a row may lie in the file's free space.
            if ids.is_empty() { Ok(()) } else { db.execute_batch("VACUUM") }
        };
        if !path.is_file() {
            return Ok(());
        }
        forget().map_err(|error| FolderError::io(&path)(std::io::Error::other(error)))
    }
}
