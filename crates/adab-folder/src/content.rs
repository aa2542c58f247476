//! Reads the content that a log line points to.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use adab_warc::{Reader, Record, Response};
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, header};

use crate::{FolderError, Line, Place};

/// More than any crawl would be set to keep of one page.
const LARGEST_BODY: usize = 4 << 30;

/// A reader of records by their places.
pub struct Archive {
    folders: Vec<PathBuf>,
    open: Option<(PathBuf, File)>,
}

/// What a record holds: a response, a rendered page, or a document's rule lines.
#[derive(Clone, Debug)]
pub struct Content {
    /// The response's headers, or only a `Content-Type` where it is not a response.
    pub headers: HeaderMap,
    /// The body, with content coding undone.
    pub body: Bytes,
}

impl Content {
    /// What a record holds, or why it cannot be read.
    pub fn of(record: &Record) -> Result<Self, String> {
        if record.kind() != "response" {
            let content_type =
                record.field("Content-Type").and_then(|label| HeaderValue::from_str(label).ok());
            let headers =
                content_type.map(|label| (header::CONTENT_TYPE, label)).into_iter().collect();
            return Ok(Self { headers, body: record.block.clone() });
        }
        let response = Response::parse(&record.block).ok_or("it holds no HTTP response")?;
        let body = response.body(LARGEST_BODY).map_err(|error| error.to_string())?;
        Ok(Self { headers: response.headers, body })
    }

    /// The `Content-Type`.
    pub fn content_type(&self) -> Option<&str> {
        adab_policy::signals::content_type(&self.headers)
    }
}

impl Archive {
    pub(crate) fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, open: None }
    }

    /// The path of a place's file, in whichever worker's folder holds it.
    pub fn path_of(&self, place: &Place) -> PathBuf {
        // Only the name counts, so that a log cannot point outside the folder.
        let name = Path::new(&place.file).file_name().unwrap_or_default();
        let mut paths = self.folders.iter().map(|folder| folder.join(name));
        paths.clone().find(|path| path.is_file()).or_else(|| paths.next()).unwrap_or_default()
    }

    /// The extension of the empty file that a recheck leaves in the place of an earlier run's copy of an archive.
    pub const REPLACED: &str = "replaced";

    /// Whether a place's file is such a copy, and so is gone for a reason.
    pub fn is_replaced(&self, place: &Place) -> bool {
        let name = Path::new(&place.file).file_name().unwrap_or_default();
        let mark = |folder: &PathBuf| folder.join(name).with_added_extension(Self::REPLACED);
        place.file.starts_with(Line::CAPTURES_PREFIX)
            && !self.path_of(place).exists()
            && self.folders.iter().any(|folder| mark(folder).exists())
    }

    /// The record at a place.
    pub fn record(&mut self, place: &Place) -> Result<Record, FolderError> {
        let (path, file) = match self.open.take().filter(|(path, _)| path.ends_with(&place.file)) {
            Some(open) => self.open.insert(open),
            None => {
                let path = self.path_of(place);
                let file = File::open(&path).map_err(FolderError::io(&path))?;
                self.open.insert((path, file))
            }
        };
        file.seek(SeekFrom::Start(place.offset)).map_err(FolderError::io(path))?;
        let member =
            BufReader::with_capacity(place.length.min(1 << 20) as usize, file.take(place.length));
        match Reader::new(member).and_then(|reader| reader.block_limit(u64::MAX).next().transpose())
        {
            Ok(Some(record)) => Ok(Record { offset: place.offset, ..record }),
            Ok(None) => Err(FolderError::damaged(
                path,
                format!("it ends before the record at byte {}", place.offset),
            )),
            Err(error) => Err(FolderError::damaged(
                path,
                format!("counting from byte {}, {error}", place.offset),
            )),
        }
    }

    /// The content at a place, or `None` where a takedown erased it.
    pub fn content(&mut self, place: &Place) -> Result<Option<Content>, FolderError> {
        let record = self.record(place)?;
        let damaged = |cause| {
            FolderError::damaged(
                &self.path_of(place),
                format!("the record at byte {}: {cause}", place.offset),
            )
        };
        (!record.is_erased()).then(|| Content::of(&record).map_err(damaged)).transpose()
    }
}
