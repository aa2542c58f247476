//! A shard's output in S3. Each file goes up as soon as it is whole, and the log and the report go last.
//!
//! The shard has a folder under the location, laid out like that of a crawl's worker. A shard that is run again,
//! on any machine, replaces all of it but its takedowns.

use std::fs::{self, File};
use std::path::Path;

use adab_bucket::Bucket;
use adab_crawl::Options;
use adab_folder::Folder;
use foldhash::HashSet;
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::output::{self, REPORT};
use crate::{Error, Share};

const SETTINGS: &str = "settings.jsonl";
const TAKEDOWNS: &str = "takedowns.jsonl";

pub(crate) struct Upload {
    bucket: Bucket,
    scratch: TempDir,
    /// The objects of earlier runs that this one has not replaced.
    stale: Mutex<HashSet<String>>,
}

/// The folder of a share under an S3 location.
pub(crate) fn share_location(location: &str, options: &Options, share: Share) -> String {
    let name = options.worker.clone().unwrap_or_else(|| share.name());
    format!("{}/{name}", location.trim_end_matches('/'))
}

/// For output in S3, a folder with the settings of the share's last run, which remember its options.
pub fn uploaded_settings(
    out: &Path,
    options: &Options,
    share: Share,
) -> Result<Option<TempDir>, Error> {
    let Some(location) = Bucket::location_of(out) else { return Ok(None) };
    let bucket = Bucket::open(&share_location(location, options, share))?;
    let copy = TempDir::new().map_err(Error::work)?;
    if bucket.list()?.iter().any(|name| name == SETTINGS) {
        let path = copy.path().join(SETTINGS);
        bucket.get(SETTINGS, &mut File::create(&path).map_err(Error::writing(&path))?)?;
    }
    Ok(Some(copy))
}

impl Upload {
    /// Makes a local folder to work in, under `spool` if that is given.
    pub(crate) fn begin(location: &str, spool: Option<&Path>) -> Result<Self, Error> {
        let bucket = Bucket::open(location)?;
        let mut stale: HashSet<String> = bucket.list()?.into_iter().collect();
        if !stale.is_empty() && !stale.contains(REPORT) {
            return Err(Error::Input(format!("{location} holds no recheck; give another --out")));
        }
        let spool = spool.map_or_else(std::env::temp_dir, Path::to_owned);
        let scratch = fs::create_dir_all(&spool)
            .and_then(|()| TempDir::with_prefix_in("adab-recheck-", &spool))
            .map_err(Error::writing(&spool))?;
        output::claim(scratch.path())?;
        if stale.remove(TAKEDOWNS) {
            let path = scratch.path().join(TAKEDOWNS);
            bucket.get(TAKEDOWNS, &mut File::create(&path).map_err(Error::writing(&path))?)?;
        }
        Ok(Self { bucket, scratch, stale: stale.into() })
    }

    /// The local folder.
    pub(crate) fn path(&self) -> &Path {
        self.scratch.path()
    }

    /// Marks the shard as unfinished, so that no release reads it while its objects are replaced.
    pub(crate) fn mark_unfinished(&self) -> Result<(), Error> {
        self.put(Path::new(REPORT), &self.path().join(REPORT))
    }

    /// Stores a file under a name in the shard's folder.
    pub(crate) fn put(&self, name: &Path, file: &Path) -> Result<(), Error> {
        let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
        let name = parts.join("/");
        self.bucket.put_file(&name, file)?;
        self.stale.lock().remove(&name);
        Ok(())
    }

    /// Stores the settings, the packed log and the report, and removes what earlier runs left.
    pub(crate) fn finish(&self) -> Result<(), Error> {
        let (local, stored) = (Folder::at(self.path()), Folder::at(""));
        self.put(&stored.settings_path(), &local.settings_path())?;
        self.put(&stored.segment_path(0).with_added_extension("zst"), &local.packed_log_path())?;
        for name in self.stale.lock().drain() {
            self.bucket.delete(&name)?;
        }
        self.put(Path::new(REPORT), &self.path().join(REPORT))
    }
}
