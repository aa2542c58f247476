//! Why a release, a takedown or an index could not be made.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use adab_folder::FolderError;

/// Why the work could not be done. Each message names the file and the cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An option, or a file that one names, cannot be used.
    #[error("{0}")]
    Input(String),
    /// Another release is being written to the same folder.
    #[error("another adab process is writing a release to {}", .0.display())]
    Busy(PathBuf),
    /// A file cannot be read or written.
    #[error(transparent)]
    Folder(#[from] FolderError),
}

impl Error {
    /// Whether the input is at fault, and not the machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Input(_) => true,
            Self::Busy(_) => false,
            Self::Folder(error) => !matches!(error, FolderError::Io { .. } | FolderError::Busy(_)),
        }
    }

    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        Ok(self.map_err(FolderError::io(path))?)
    }
}

/// `None` where the file is not there.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
