//! Reads the content that a log line points to.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use adab_warc::{Reader, Record, Response};
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, header};

use crate::warc_files::WarcFiles;
use crate::{FolderError, Line, Place, Seekable};

/// More than any crawl would be set to keep of one page.
const LARGEST_BODY: usize = 4 << 30;
/// The lines of several workers come in turns, so more than one file stays open.
const MOST_OPEN: usize = 16;

/// A reader of records by their places.
pub struct Archive {
    folders: Vec<PathBuf>,
    files: Arc<WarcFiles>,
    /// By their names, the one that was opened last first.
    open: Vec<(String, Box<dyn Seekable>)>,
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
        Self::of(folders, Arc::default())
    }

    pub(crate) fn of(folders: Vec<PathBuf>, files: Arc<WarcFiles>) -> Self {
        Self { folders, files, open: Vec::new() }
    }

    /// The path of a place's file, in whichever worker's folder holds it.
    pub fn path_of(&self, place: &Place) -> PathBuf {
        if let Some(path) = self.files.path_of(&place.file) {
            return path.clone();
        }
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

    /// Opens one of the [archive's files](crate::Output::warc_files), wherever it is stored.
    pub fn open(&self, path: &Path) -> io::Result<Box<dyn Seekable>> {
        self.files.open(path)
    }

    /// The bytes at a place, or as many of them as its file has.
    pub fn member(&mut self, place: &Place) -> io::Result<Vec<u8>> {
        let index = self.open.iter().position(|(name, _)| *name == place.file);
        if index.is_none() {
            self.open.insert(0, (place.file.clone(), self.open(&self.path_of(place))?));
            self.open.truncate(MOST_OPEN);
        }
        let (_, file) = &mut self.open[index.unwrap_or(0)];
        let mut member = Vec::with_capacity(place.length.min(1 << 24) as usize);
        file.seek(SeekFrom::Start(place.offset))?;
        file.take(place.length).read_to_end(&mut member)?;
        Ok(member)
    }

    /// The record at a place.
    pub fn record(&mut self, place: &Place) -> Result<Record, FolderError> {
        Ok(self.read(place)?.0)
    }

    /// The record at a place, and the member that holds it.
    fn read(&mut self, place: &Place) -> Result<(Record, Vec<u8>), FolderError> {
        let member = self.member(place).map_err(|it| FolderError::io(&self.path_of(place))(it))?;
        let read = Reader::new(&member[..])
            .and_then(|reader| reader.block_limit(u64::MAX).next().transpose());
        let cause = match read {
            Ok(Some(record)) => return Ok((Record { offset: place.offset, ..record }, member)),
            Ok(None) => format!("it ends before the record at byte {}", place.offset),
            Err(error) => format!("counting from byte {}, {error}", place.offset),
        };
        Err(FolderError::damaged(&self.path_of(place), cause))
    }

    /// The content at a place, or `None` where a takedown erased it. Bytes that are not those logged are an error.
    pub fn content(&mut self, place: &Place) -> Result<Option<Content>, FolderError> {
        let (record, member) = self.read(place)?;
        let damaged = |cause| {
            FolderError::damaged(
                &self.path_of(place),
                format!("the record at byte {}: {cause}", place.offset),
            )
        };
        match () {
            _ if record.is_erased() => Ok(None),
            _ if place.refutes(&member) => {
                Err(damaged("it does not have the hash that was logged".into()))
            }
            _ => Content::of(&record).map(Some).map_err(damaged),
        }
    }
}
