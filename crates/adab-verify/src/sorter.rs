//! Sorting through temporary files.

use std::io;

use adab_folder::FolderError;
pub(crate) use adab_io::Sorter;

/// Names the temporary folder in an error of a sorter.
pub(crate) fn spill_failure(cause: io::Error) -> FolderError {
    FolderError::Io { path: std::env::temp_dir(), cause }
}
