//! What a log line points to. Each is checked, since a log may have been edited.

use std::path::{Component, Path, PathBuf};

use url::Url;

use crate::{Entry, FolderError, Output};

impl Output {
    /// The error for a line that cannot be as it was written.
    pub fn damaged_line(&self, entry: &Entry, cause: &str) -> FolderError {
        let log = self.folders()[entry.folder].log_path();
        FolderError::damaged(&log, format!("line {}: {cause}", entry.number))
    }

    /// A line's URL.
    pub fn url_of(&self, entry: &Entry) -> Result<Url, FolderError> {
        Url::parse(&entry.line.url).map_err(|_| self.damaged_line(entry, "its URL is not valid"))
    }

    /// The path of a line's download, which lies under `files/`.
    pub fn download_of(&self, entry: &Entry) -> Result<Option<PathBuf>, FolderError> {
        let Some(file) = entry.line.file.as_deref().map(Path::new) else { return Ok(None) };
        if !file.starts_with("files")
            || !file.components().all(|part| matches!(part, Component::Normal(_)))
        {
            return Err(self.damaged_line(entry, "its file lies outside files/"));
        }
        Ok(Some(self.folders()[entry.folder].path().join(file)))
    }
}
