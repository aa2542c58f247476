//! Files that are hashed as they are written.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::error::At;

/// A file of a release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    /// Its path in the release.
    pub path: String,
    /// Its length.
    pub bytes: u64,
    /// Its SHA-256, in hex.
    pub sha256: String,
}

impl Saved {
    pub(super) fn of(path: &str, text: &str) -> Self {
        let sha256 = const_hex::encode(Sha256::digest(text));
        Self { path: path.to_owned(), bytes: text.len() as u64, sha256 }
    }
}

pub(super) struct Checksummed {
    file: BufWriter<File>,
    name: String,
    path: PathBuf,
    hash: Sha256,
    bytes: u64,
}

impl Checksummed {
    pub(super) fn create(release: &Path, name: &str) -> Result<Self, Error> {
        let path = release.join(name);
        let file = BufWriter::with_capacity(1 << 16, File::create(&path).at(&path)?);
        Ok(Self { file, name: name.to_owned(), path, hash: Sha256::new(), bytes: 0 })
    }

    /// Syncs the file, so that it is whole before it replaces an earlier one.
    pub(super) fn finish(mut self) -> Result<Saved, Error> {
        self.file.flush().and_then(|()| self.file.get_ref().sync_data()).at(&self.path)?;
        let sha256 = const_hex::encode(self.hash.finalize());
        Ok(Saved { path: self.name, bytes: self.bytes, sha256 })
    }
}

impl Write for Checksummed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.hash.update(&bytes[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub(super) fn save(release: &Path, name: &str, text: &str) -> Result<Saved, Error> {
    let mut file = Checksummed::create(release, name)?;
    file.write_all(text.as_bytes()).at(&release.join(name))?;
    file.finish()
}
