//! Why a folder cannot be read.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::Folder;

/// Why a folder cannot be read. Each message names the file and the cause.
#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    /// There is no crawl here.
    #[error("{} is not a crawl's folder: it has no settings.jsonl", .0.display())]
    NotACrawl(PathBuf),
    /// Another process is writing to the folder.
    #[error("another adab process is using {}; wait for it to end", .0.display())]
    Busy(PathBuf),
    /// A later release wrote it.
    #[error(transparent)]
    Newer(#[from] adab_io::NewerFormat),
    /// A file is not as it was written.
    #[error("{} is damaged: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The state cannot be used, and can be made again from the log.
    #[error("{} {cause}; `adab rebuild {}` makes it again from the log and the archive", Folder::at(folder).state_path().display(), folder.display())]
    State {
        /// The crawl's folder.
        folder: PathBuf,
        /// What is wrong with the state.
        cause: String,
    },
    /// The log or the archive has lost its end.
    #[error("{} is damaged: {cause}. Restore it, since what is lost may hold opt-outs, or go on without that by `adab rebuild {} --accept-loss`", path.display(), folder.display())]
    Cut {
        /// The crawl's folder.
        folder: PathBuf,
        /// The file.
        path: PathBuf,
        /// What shows the loss.
        cause: String,
    },
    /// The system refused.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl FolderError {
    /// For `map_err` on an operation on this file.
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self + Copy + '_ {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    /// This file is not as it was written.
    pub fn damaged(path: &Path, cause: impl Display) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }
}
