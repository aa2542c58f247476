//! The output folder: whose it is, and how the kept rows replace earlier ones.

use std::path::{Path, PathBuf};
use std::{fs, io};

use adab_folder::Folder;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::report::FORMAT;
use crate::upload::Upload;

/// The latest report. It also marks the folder as a recheck's.
pub(crate) const REPORT: &str = "recheck.json";
/// Where tables and WARC files go, as in a release.
pub(crate) const DATA: &str = "data";
const DRAFTS: &str = ".drafts";

#[derive(Serialize, Deserialize)]
struct Versioned {
    format: u32,
}

/// Makes the folder, or fails where writing there could harm files that a recheck did not write.
pub(crate) fn claim(out: &Path) -> Result<(), Error> {
    let path = out.join(REPORT);
    if let Ok(report) = fs::read(&path) {
        let Versioned { format } =
            serde_json::from_slice(&report).map_err(|cause| Error::in_file(&path, cause))?;
        return adab_io::check_format(path.display(), format, FORMAT).map_err(Error::input);
    }
    let has_files =
        |name| fs::read_dir(out.join(name)).is_ok_and(|mut entries| entries.next().is_some());
    if Folder::at(out).exists() || [DATA, "warc", "files", DRAFTS].into_iter().any(has_files) {
        return Err(Error::in_file(out, "it holds a crawl or a dataset; give --out a new folder"));
    }
    fs::create_dir_all(out).map_err(Error::writing(out))?;
    write_report(out, &Versioned { format: FORMAT })
}

pub(crate) fn write_report(out: &Path, report: &impl Serialize) -> Result<(), Error> {
    let path = out.join(REPORT);
    adab_io::replace_file(&path, |file| Ok(serde_json::to_writer_pretty(file, report)?))
        .map_err(Error::writing(&path))
}

/// Files that are written aside, and take their places only when all are whole.
pub(crate) struct Drafts<'a> {
    out: &'a Path,
    names: Vec<PathBuf>,
    /// Those that the report does not name.
    unlisted: Vec<PathBuf>,
    upload: Option<&'a Upload>,
    /// The files that have been uploaded, and are no longer here.
    uploaded: Vec<PathBuf>,
}

impl<'a> Drafts<'a> {
    /// Hold the folder's lock: this removes what a killed run left.
    pub(crate) fn begin(out: &'a Path) -> Self {
        _ = fs::remove_dir_all(out.join(DRAFTS));
        Self { out, names: Vec::new(), unlisted: Vec::new(), upload: None, uploaded: Vec::new() }
    }

    pub(crate) fn uploading(mut self, upload: Option<&'a Upload>) -> Self {
        self.upload = upload;
        self
    }

    /// Drops a file from an upload, because another holds the same records. S3 has no hard links.
    pub(crate) fn spare_upload(&mut self, name: &Path) -> Result<(), Error> {
        if self.upload.is_none() {
            return Ok(());
        }
        self.names.retain(|listed| listed != name);
        let path = self.out.join(DRAFTS).join(name);
        fs::remove_file(&path).map_err(Error::writing(&path))
    }

    /// Moves the files so far to S3, if that is where they go.
    pub(crate) fn upload(&mut self) -> Result<(), Error> {
        let Some(upload) = self.upload else { return Ok(()) };
        for name in self.names.drain(..).chain(self.unlisted.drain(..)) {
            let path = self.out.join(DRAFTS).join(&name);
            upload.put(&name, &path)?;
            fs::remove_file(&path).map_err(Error::writing(&path))?;
            self.uploaded.push(name);
        }
        Ok(())
    }

    /// Where to write the file that will have this path in the folder.
    pub(crate) fn path(&mut self, name: PathBuf) -> Result<PathBuf, Error> {
        let path = self.out.join(DRAFTS).join(&name);
        self.names.push(name);
        make_parent(&path).map_err(Error::writing(&path))?;
        Ok(path)
    }

    /// The same for a file that only adab reads.
    pub(crate) fn unlisted_path(&mut self, name: PathBuf) -> Result<PathBuf, Error> {
        let path = self.path(name)?;
        self.unlisted.extend(self.names.pop());
        Ok(path)
    }

    /// Returns the files' paths in the folder.
    pub(crate) fn publish(mut self) -> Result<Vec<PathBuf>, Error> {
        for name in self.names.iter().chain(&self.unlisted) {
            let path = self.out.join(name);
            make_parent(&path)
                .and_then(|()| fs::rename(self.out.join(DRAFTS).join(name), &path))
                .map_err(Error::writing(&path))?;
        }
        Ok(self.uploaded.drain(..).chain(self.names.drain(..)).collect())
    }
}

impl Drop for Drafts<'_> {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(self.out.join(DRAFTS));
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// The files in one of the output's folders that this run did not write.
pub(crate) fn earlier_files(out: &Path, folder: &str, written: &[PathBuf]) -> Vec<PathBuf> {
    let written: foldhash::HashSet<PathBuf> = written.iter().map(|name| out.join(name)).collect();
    let entries = walkdir::WalkDir::new(out.join(folder)).into_iter().flatten();
    (entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path))
        .filter(|path| !written.contains(path))
        .collect()
}
