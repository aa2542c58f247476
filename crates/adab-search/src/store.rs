//! The index's folder: its format, its lock and its segments.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tantivy::{SegmentReader, Term};

use crate::attributes::{Attributes, AttributesByKey, key_of};
use crate::error::{Result, SearchError};
use crate::schema::{FIELDS, TOKENIZER};
use crate::watermark::Watermark;
use crate::words::Terms;

/// The contents of the file `format`. Change it with the schema, and with anything that changes a page's terms.
const FORMAT: &str = "adab search index 4\n";
const FORMAT_FILE: &str = "format";
const LOCK_FILE: &str = "lock";
const SEGMENTS: &str = "segments";

/// An open index. No other process changes it meanwhile.
pub(crate) struct Store {
    pub index: tantivy::Index,
    _lock: File,
}

impl Store {
    /// Whether an index was ever begun here.
    pub fn exists(path: &Path) -> bool {
        path.join(LOCK_FILE).is_file() && path.join(FORMAT_FILE).is_file()
    }

    /// Opens the index without writing anything, where there is one in this format. Waits for a writer.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if !Self::exists(path) {
            return Ok(None);
        }
        let lock = File::open(path.join(LOCK_FILE)).map_err(SearchError::io(path))?;
        lock.lock_shared().map_err(SearchError::io(path))?;
        is_in_format(path)?.then(|| Self::open(path, lock)).transpose()
    }

    /// Opens the index as its one writer. One in another format is emptied, since the crawl can make it again.
    pub fn write(path: &Path) -> Result<Self> {
        let io = SearchError::io(path);
        fs::create_dir_all(path).map_err(io)?;
        let is_foreign = |entry: fs::DirEntry| {
            ![LOCK_FILE, FORMAT_FILE].iter().any(|name| entry.file_name() == *name)
        };
        if fs::read_dir(path).map_err(io)?.flatten().any(is_foreign) && !Self::exists(path) {
            return Err(SearchError::NotAnIndex(path.to_owned()));
        }
        let lock = File::create(path.join(LOCK_FILE)).map_err(io)?;
        lock.lock().map_err(io)?;
        if !is_in_format(path)? {
            let segments = path.join(SEGMENTS);
            fs::write(path.join(FORMAT_FILE), "").map_err(io)?;
            if segments.exists() {
                fs::remove_dir_all(&segments).map_err(io)?;
            }
            fs::create_dir(&segments).map_err(io)?;
            tantivy::Index::create_in_dir(&segments, FIELDS.schema.clone())?;
            fs::write(path.join(FORMAT_FILE), FORMAT).map_err(io)?;
        }
        Self::open(path, lock)
    }

    fn open(path: &Path, lock: File) -> Result<Self> {
        let index = tantivy::Index::open_in_dir(path.join(SEGMENTS))?;
        index.tokenizers().register(TOKENIZER, Terms::default());
        Ok(Self { index, _lock: lock })
    }

    /// The watermark, which an index has only once an update has run to its end.
    pub fn watermark(&self) -> Result<Option<Watermark>> {
        Ok(self.index.load_metas()?.payload.and_then(|json| serde_json::from_str(&json).ok()))
    }

    /// The segments of texts, and those of attributes.
    pub fn segments(&self) -> Result<(Vec<SegmentReader>, Vec<SegmentReader>)> {
        let (mut texts, mut all_attributes) = (Vec::new(), Vec::new());
        for segment in self.index.searchable_segments()? {
            let reader = SegmentReader::open(&segment)?;
            let count =
                reader.inverted_index(FIELDS.is_attributes)?.doc_freq(&every_attributes_document());
            let kind = if count.map_err(SearchError::index)? > 0 {
                &mut all_attributes
            } else {
                &mut texts
            };
            kind.push(reader);
        }
        Ok((texts, all_attributes))
    }

    pub fn all_attributes(&self) -> Result<AttributesByKey> {
        let mut all_attributes = AttributesByKey::new();
        for segment in self.segments()?.1 {
            let documents = segment.get_store_reader(1).map_err(SearchError::index)?;
            for document in documents.iter(segment.alive_bitset()) {
                let attributes = Attributes::from_document(&document?)?;
                all_attributes.insert(key_of(attributes.url.as_str()), attributes);
            }
        }
        Ok(all_attributes)
    }
}

pub(crate) fn every_attributes_document() -> Term {
    Term::from_field_bool(FIELDS.is_attributes, true)
}

fn is_in_format(path: &Path) -> Result<bool> {
    match fs::read(path.join(FORMAT_FILE)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        format => Ok(format.map_err(SearchError::io(path))? == FORMAT.as_bytes()),
    }
}
