//! What keeps a recheck from ending. A site's refusal is a result, never an error.

use std::fmt::Display;
use std::io;
use std::path::Path;

use adab_bucket::BucketError;
use adab_folder::FolderError;

/// Why a recheck could not be done. Earlier output is as it was.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The dataset or the output folder cannot be used. The message names the file and the cause.
    #[error("{0}")]
    Input(String),
    /// The options are wrong, or the client's folder failed.
    #[error(transparent)]
    Client(#[from] adab_crawl::Error),
    /// The machine failed, as on a full disk.
    #[error("{0}")]
    Work(String),
}

impl Error {
    /// Whether the caller's input is at fault, and not the machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Input(_) => true,
            Self::Client(error) => error.is_bad_input(),
            Self::Work(_) => false,
        }
    }

    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub(crate) fn work(cause: impl Display) -> Self {
        Self::Work(cause.to_string())
    }

    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    /// For `map_err` on a write to this path.
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self + Copy + '_ {
        move |cause| Self::Work(format!("{} cannot be written: {cause}", path.display()))
    }
}

impl From<FolderError> for Error {
    fn from(error: FolderError) -> Self {
        Self::Client(error.into())
    }
}

impl From<BucketError> for Error {
    fn from(error: BucketError) -> Self {
        Self::Client(error.into())
    }
}
