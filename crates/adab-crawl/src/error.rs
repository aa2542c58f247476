//! What keeps the machinery from working. A refusal by a site is a value, never an error.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use adab_bucket::BucketError;
use adab_folder::FolderError;

/// Why a crawl could not start or go on.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The options, seeds or input files cannot be used.
    #[error("{0}")]
    Input(String),
    /// Another process is writing to the folder.
    #[error("another adab process is using {}; wait for it to end, or choose another folder", .0.display())]
    Busy(PathBuf),
    /// The output folder cannot be read or written.
    #[error(transparent)]
    Folder(Arc<FolderError>),
    /// Chromium is missing, or does not start.
    #[error("{0}")]
    Browser(String),
    /// Uploads to S3 failed.
    #[error("{0}")]
    Storage(String),
    /// The worker was silent for too long, and others have taken its hosts. A crawl then joins again by itself.
    #[error("this worker's lease ran out, and others have taken its hosts")]
    LeaseLost,
    /// DNS or the network stayed down on our side.
    #[error("{0}; the same command goes on from here")]
    Outage(&'static str),
    /// The fleet's database cannot be reached.
    #[error("the frontier's database cannot be reached: {0}")]
    Unreachable(String),
    /// The frontier's database failed.
    #[error("the crawl's state cannot be read or written: {0}")]
    State(String),
}

impl Error {
    /// Whether the caller's input is at fault, and not the machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Input(_) => true,
            Self::Folder(error) => {
                matches!(**error, FolderError::NotACrawl(_) | FolderError::Newer { .. })
            }
            Self::Busy(_)
            | Self::Unreachable(_)
            | Self::Storage(_)
            | Self::Outage(_)
            | Self::LeaseLost
            | Self::Browser(_)
            | Self::State(_) => false,
        }
    }

    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    pub(crate) fn state(cause: impl Display) -> Self {
        Self::State(cause.to_string())
    }
}

impl From<FolderError> for Error {
    fn from(error: FolderError) -> Self {
        Self::Folder(Arc::new(error))
    }
}

impl From<BucketError> for Error {
    fn from(error: BucketError) -> Self {
        match error {
            BucketError::Setup(cause) => Self::Input(cause),
            failed => Self::Storage(failed.to_string()),
        }
    }
}

/// The work in hand is dropped, because the crawl is ending or its writer has failed. It stays queued.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Halt;
