//! `signals.jsonl.zst`: a finished log, compressed. Readers take it as it is, and a writer unpacks it first.
//!
//! It is one Zstandard frame that states its content's size. Where a crash has left both files, the plain one counts.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use adab_io::replace_file;

use crate::{Folder, FolderError};

/// Lines repeat only their neighbours, and a release holds a window of this many bits for each of its shards.
const WINDOW_BITS: u32 = 18;
const LONGEST_FRAME_HEADER: u64 = 18;

pub(crate) type Unpacking = zstd::Decoder<'static, BufReader<File>>;

fn packed_path(log: &Path) -> PathBuf {
    log.with_added_extension("zst")
}

/// The length of a log's text, whether or not it is packed. A missing log has none.
pub(crate) fn length_of(log: &Path) -> Result<u64, FolderError> {
    match log.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        metadata => return Ok(metadata.map_err(FolderError::io(log))?.len()),
    }
    let (path, mut header) = (packed_path(log), Vec::new());
    match File::open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
        file => file
            .and_then(|file| file.take(LONGEST_FRAME_HEADER).read_to_end(&mut header))
            .map_err(FolderError::io(&path))?,
    };
    let length = zstd::zstd_safe::get_frame_content_size(&header).ok().flatten();
    length.ok_or_else(|| FolderError::damaged(&path, "it does not start with its size"))
}

pub(crate) fn open(log: &Path) -> io::Result<Unpacking> {
    zstd::Decoder::new(File::open(packed_path(log))?)
}

impl Folder {
    /// `signals.jsonl.zst`.
    pub fn packed_log_path(&self) -> PathBuf {
        packed_path(&self.log_path())
    }

    /// Compresses the log, unless a process is using the folder. Do so only where it holds no request: `verify` reads
    /// the lines of robots.txt files by their offsets.
    pub fn pack_log(&self) -> Result<(), FolderError> {
        let Some(_lock) = self.lock()? else { return Ok(()) };
        let (plain, packed) = (self.log_path(), self.packed_log_path());
        let mut log = File::open(&plain).map_err(FolderError::io(&plain))?;
        let written = replace_file(&packed, |out| {
            let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            encoder.set_pledged_src_size(Some(log.metadata()?.len()))?;
            encoder.include_checksum(true)?;
            encoder.window_log(WINDOW_BITS)?;
            io::copy(&mut log, &mut encoder)?;
            encoder.finish().map(drop)
        });
        written.map_err(FolderError::io(&packed))?;
        fs::remove_file(&plain).map_err(FolderError::io(&plain))
    }

    /// The caller holds the folder's lock.
    pub(crate) fn unpack_log(&self) -> Result<(), FolderError> {
        let (plain, packed) = (self.log_path(), self.packed_log_path());
        if !packed.exists() {
            return Ok(());
        }
        if !plain.exists() {
            replace_file(&plain, |out| io::copy(&mut open(&plain)?, out).map(drop))
                .map_err(FolderError::io(&packed))?;
        }
        fs::remove_file(&packed).map_err(FolderError::io(&packed))
    }
}
