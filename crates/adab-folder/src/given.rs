//! Copies of the seeds and block lists that a crawl was given, since the originals may be moved, edited or piped in.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use adab_policy::sha256_hex;

use crate::folder::entries;
use crate::{Folder, FolderError};

/// The start of the name of a batch whose links are followed, and of one whose links are not.
const CRAWLED: &str = "crawl-";
const FETCHED: &str = "fetch-";
const ENDING: &str = ".txt.zst";

/// A file under `seeds/`, with a URL a line.
#[derive(Clone, Debug)]
pub struct SeedBatch {
    /// Where it is.
    pub path: PathBuf,
}

impl SeedBatch {
    /// The file's name, which is the same for the same seeds.
    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// Whether its seeds widen the crawl's scope, which those of `adab fetch` do not.
    pub fn follows_links(&self) -> bool {
        self.name().starts_with(CRAWLED)
    }

    /// Its URLs.
    pub fn read(&self) -> Result<String, FolderError> {
        let read = || io::read_to_string(zstd::Decoder::new(File::open(&self.path)?)?);
        read().map_err(FolderError::io(&self.path))
    }
}

impl Folder {
    /// The name of the folder that holds the seeds.
    pub const SEEDS: &str = "seeds";
    /// The name of the file that holds the entries of the last start's block lists.
    pub const BLOCKLIST: &str = "blocklist.txt";

    /// Keeps these seeds, durably.
    pub fn add_seeds(&self, urls: &str, follows_links: bool) -> Result<SeedBatch, FolderError> {
        let folder = self.path().join(Self::SEEDS);
        let packed = zstd::encode_all(urls.as_bytes(), 1).map_err(FolderError::io(&folder))?;
        let start = if follows_links { CRAWLED } else { FETCHED };
        let path = folder.join(format!("{start}{}{ENDING}", &sha256_hex(&packed)[..16]));
        if !path.exists() {
            fs::create_dir_all(&folder)
                .and_then(|()| adab_io::replace_file(&path, |out| out.write_all(&packed)))
                .map_err(FolderError::io(&path))?;
        }
        Ok(SeedBatch { path })
    }

    /// All the seeds that were kept.
    pub fn seed_batches(&self) -> Result<Vec<SeedBatch>, FolderError> {
        let folder = self.path().join(Self::SEEDS);
        let paths = entries(&folder, |path| path.to_string_lossy().ends_with(ENDING))?;
        Ok(paths.into_iter().map(|path| SeedBatch { path }).collect())
    }

    /// `blocklist.txt`.
    pub fn blocklist_path(&self) -> PathBuf {
        self.path().join(Self::BLOCKLIST)
    }

    /// Keeps the entries of the block lists in force, one a line, in place of the earlier ones.
    pub fn save_blocklist(&self, entries: &str) -> Result<(), FolderError> {
        let path = self.blocklist_path();
        if fs::read(&path).is_ok_and(|earlier| earlier == entries.as_bytes()) {
            return Ok(());
        }
        adab_io::replace_file(&path, |out| out.write_all(entries.as_bytes()))
            .map_err(FolderError::io(&path))
    }
}
