//! A download on disk until it is whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use adab_folder::{Folder, FolderError};
use adab_policy::record_id;
use adab_scan::{Embedded, EmbeddedKey};
use http::HeaderMap;
use sha2::{Digest, Sha256};
use url::Url;

const DECODED: &str = "decoded";

#[derive(Clone)]
pub(super) struct Partial {
    path: PathBuf,
}

/// What a whole file turned out to be.
pub(super) struct Examined {
    pub(super) sha256: String,
    pub(super) embedded: Vec<Embedded>,
    pub(super) start: Vec<u8>,
}

impl Partial {
    pub(super) fn of(folder: &Folder, listed: &Url) -> Self {
        Self { path: folder.partial_path().join(record_id(listed.as_str())) }
    }

    /// Those that lie in the folder. What a decoding that was cut short left is deleted.
    pub(super) fn all(folder: &Folder) -> Result<Vec<Self>, FolderError> {
        let (path, mut all) = (folder.partial_path(), Vec::new());
        if !path.is_dir() {
            return Ok(all);
        }
        for entry in fs::read_dir(&path).map_err(FolderError::io(&path))? {
            let partial = Self { path: entry.map_err(FolderError::io(&path))?.path() };
            if partial.path.extension().is_some_and(|ending| ending == DECODED) {
                partial.discard()?;
            } else if partial.path.is_file() {
                all.push(partial);
            }
        }
        Ok(all)
    }

    /// What the part that is here states in its own metadata. A part always looks damaged, so that is left out.
    pub(super) fn statements(&self) -> Result<Vec<Embedded>, FolderError> {
        let mut found = match File::open(&self.path).and_then(adab_scan::embedded_rights_in) {
            Ok(found) => found,
            Err(cause)
                if cause.kind() == io::ErrorKind::NotFound || cause.raw_os_error().is_none() =>
            {
                Vec::new()
            }
            Err(cause) => return Err(self.failed(cause)),
        };
        found.retain(|statement| statement.key != EmbeddedKey::Unreadable);
        Ok(found)
    }

    pub(super) fn length(&self) -> u64 {
        self.path.metadata().map_or(0, |file| file.len())
    }

    pub(super) fn failed(&self, cause: io::Error) -> FolderError {
        FolderError::io(&self.path)(cause)
    }

    /// Opens it for writing from this byte on. Whatever lay beyond is dropped.
    pub(super) fn write_from(&self, start: u64) -> Result<BufWriter<File>, FolderError> {
        let open = || {
            fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
            let mut file =
                OpenOptions::new().write(true).create(true).truncate(false).open(&self.path)?;
            file.set_len(start)?;
            file.seek(SeekFrom::Start(start))?;
            Ok(BufWriter::with_capacity(1 << 18, file))
        };
        open().map_err(|cause| self.failed(cause))
    }

    pub(super) fn discard(&self) -> Result<(), FolderError> {
        match fs::remove_file(&self.path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(self.failed(cause)),
            _ => Ok(()),
        }
    }

    /// Undoes the content coding of these headers, for a file too large to decode in memory.
    pub(super) fn decode(&self, headers: &HeaderMap) -> io::Result<()> {
        // Deflate's best is 1,032 to 1, and real files stay far below it.
        let limit = self.length().saturating_mul(200);
        let aside = self.path.with_extension(DECODED);
        let mut decoded =
            adab_warc::coding::decoder(headers, BufReader::new(File::open(&self.path)?))?
                .take(limit);
        let copied = File::create(&aside).and_then(|mut file| io::copy(&mut decoded, &mut file));
        match copied {
            Ok(length) if length < limit => fs::rename(aside, &self.path),
            other => fs::remove_file(aside)
                .and(other)
                .and(Err(io::Error::other("it inflates more than 200-fold"))),
        }
    }

    /// Reads the whole file, in constant memory, and syncs it.
    pub(super) fn examine(&self) -> io::Result<Examined> {
        let mut file = OpenOptions::new().read(true).write(true).open(&self.path)?;
        let (mut hash, mut buffer, mut start) = (Sha256::new(), vec![0; 1 << 18], Vec::new());
        loop {
            let read = file.read(&mut buffer)?;
            if read == 0 {
                break;
            }
            if start.is_empty() {
                start = buffer[..read.min(1024)].to_vec();
            }
            hash.update(&buffer[..read]);
        }
        file.rewind()?;
        let embedded = adab_scan::embedded_rights_in(&mut file)?;
        file.sync_data()?;
        Ok(Examined { sha256: const_hex::encode(hash.finalize()), embedded, start })
    }

    pub(super) fn save_as(&self, path: &Path) -> Result<(), FolderError> {
        fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| fs::rename(&self.path, path))
            .map_err(FolderError::io(path))?;
        // The folder goes once it is empty.
        _ = self.path.parent().map(fs::remove_dir);
        Ok(())
    }
}
