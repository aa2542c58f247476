//! Why an index cannot be built or searched.

use std::io;
use std::path::{Path, PathBuf};

use adab_folder::FolderError;
use tantivy::TantivyError;

/// Why an index cannot be built or searched.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// The crawl cannot be read.
    #[error(transparent)]
    Crawl(#[from] FolderError),
    /// The place for the index holds something else.
    #[error("{} holds other files and is not a search index", .0.display())]
    NotAnIndex(PathBuf),
    /// The query is past a limit.
    #[error("the query is too long: the limit is {0}")]
    LongQuery(&'static str),
    /// The system refused.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The index's own files failed.
    #[error("the search index failed: {0}. If it is damaged, delete its folder to have it rebuilt")]
    Index(String),
}

impl SearchError {
    /// Whether the user asked for something impossible, rather than the work failing.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::NotAnIndex(_) | Self::LongQuery(_))
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self + Copy + '_ {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn index(cause: impl ToString) -> Self {
        Self::Index(cause.to_string())
    }
}

impl From<TantivyError> for SearchError {
    fn from(error: TantivyError) -> Self {
        Self::index(error)
    }
}

pub(crate) type Result<T> = std::result::Result<T, SearchError>;
