//! Where each file of a crawl's archive lies: in a worker's folder, or in storage that is read in place.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::{Folder, FolderError};

/// An open file, local or not.
pub trait Seekable: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Seekable for T {}

/// A file that is not on this machine.
pub trait Remote: Send + Sync {
    /// A reader at its start.
    fn open(&self) -> Box<dyn Seekable>;

    /// Why a read of it has failed, if one has.
    fn failure(&self) -> Option<&str>;
}

#[derive(Clone, Default)]
pub(crate) struct WarcFiles {
    /// The files that were there when the crawl was opened, so that a look-up need not try each of many folders.
    by_name: HashMap<String, PathBuf>,
    /// By the path that each would have in its worker's folder.
    remote: HashMap<PathBuf, Arc<dyn Remote>>,
}

impl WarcFiles {
    pub(crate) fn of(folders: &[Folder]) -> Result<Self, FolderError> {
        let mut files = Self::default();
        for folder in folders {
            folder.warc_files()?.into_iter().for_each(|path| files.add(path));
        }
        Ok(files)
    }

    fn add(&mut self, path: PathBuf) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.by_name.entry(name.into_owned()).or_insert(path);
    }

    pub(crate) fn add_remote(&mut self, path: PathBuf, file: Arc<dyn Remote>) {
        self.add(path.clone());
        self.remote.insert(path, file);
    }

    pub(crate) fn path_of(&self, name: &str) -> Option<&PathBuf> {
        self.by_name.get(name)
    }

    pub(crate) fn remote_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.remote.keys()
    }

    pub(crate) fn open(&self, path: &Path) -> io::Result<Box<dyn Seekable>> {
        Ok(match self.remote.get(path) {
            Some(remote) => remote.open(),
            None => Box::new(File::open(path)?),
        })
    }

    pub(crate) fn check_reads(&self) -> Result<(), FolderError> {
        let failed = self.remote.iter().find_map(|(path, file)| Some((path, file.failure()?)));
        failed.map_or(Ok(()), |(path, cause)| Err(FolderError::io(path)(io::Error::other(cause))))
    }
}
