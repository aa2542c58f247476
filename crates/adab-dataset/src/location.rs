//! What a log line points to, checked, since a log may have been edited.

use std::path::{Component, Path, PathBuf};

use adab_folder::{Entry, FolderError, Output};
use url::Url;

use crate::Error;

pub(crate) fn damaged_line(output: &Output, entry: &Entry, cause: &str) -> Error {
    let log = output.folders()[entry.folder].log_path();
    FolderError::damaged(&log, format!("line {}: {cause}", entry.number)).into()
}

pub(crate) fn url_of(output: &Output, entry: &Entry) -> Result<Url, Error> {
    Url::parse(&entry.line.url).map_err(|_| damaged_line(output, entry, "its URL is not valid"))
}

/// The path of a line's download, which lies under `files/`.
pub(crate) fn download_of(output: &Output, entry: &Entry) -> Result<Option<PathBuf>, Error> {
    let Some(file) = entry.line.file.as_deref().map(Path::new) else { return Ok(None) };
    if !file.starts_with("files")
        || !file.components().all(|part| matches!(part, Component::Normal(_)))
    {
        return Err(damaged_line(output, entry, "its file lies outside files/"));
    }
    Ok(Some(output.folders()[entry.folder].path().join(file)))
}
