//! A file that only grows.

use std::fs::{File, OpenOptions};
use std::io::{self, IoSlice, Write};
use std::path::{Path, PathBuf};

use adab_folder::FolderError;

pub(super) struct Appender {
    file: File,
    path: PathBuf,
    waiting: Vec<Vec<u8>>,
}

impl Appender {
    pub(super) fn open(path: PathBuf) -> Result<Self, FolderError> {
        Self::open_with(OpenOptions::new().create(true), path)
    }

    /// Fails if the file is there already.
    pub(super) fn create(path: PathBuf) -> Result<Self, FolderError> {
        Self::open_with(OpenOptions::new().create_new(true), path)
    }

    fn open_with(options: &mut OpenOptions, path: PathBuf) -> Result<Self, FolderError> {
        let file = options.append(true).open(&path).map_err(FolderError::io(&path))?;
        Ok(Self { file, path, waiting: Vec::new() })
    }

    /// Holds bytes for the next [`Appender::flush`], which writes them without a copy.
    pub(super) fn push(&mut self, bytes: Vec<u8>) {
        if !bytes.is_empty() {
            self.waiting.push(bytes);
        }
    }

    pub(super) fn flush(&mut self) -> Result<(), FolderError> {
        let mut slices: Vec<_> = self.waiting.iter().map(|bytes| IoSlice::new(bytes)).collect();
        let mut rest = &mut slices[..];
        while !rest.is_empty() {
            match self.file.write_vectored(rest) {
                Ok(0) => return Err(FolderError::io(&self.path)(io::ErrorKind::WriteZero.into())),
                Ok(written) => IoSlice::advance_slices(&mut rest, written),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(FolderError::io(&self.path)(error)),
            }
        }
        self.waiting.clear();
        Ok(())
    }

    /// The work of making what has been flushed durable, for this thread or another.
    pub(super) fn sync(&self) -> impl FnOnce() -> Result<(), FolderError> + use<> {
        let (file, path) = (self.file.try_clone(), self.path.clone());
        move || sync(file, &path)
    }
}

fn sync(file: io::Result<File>, path: &Path) -> Result<(), FolderError> {
    let file = file.map_err(FolderError::io(path))?;
    let length = file.metadata().map_err(FolderError::io(path))?.len();
    file.sync_data().map_err(FolderError::io(path))?;
    // The crawl never reads these bytes again, and they would crowd out the state's pages.
    adab_io::uncache(&file, length);
    Ok(())
}
