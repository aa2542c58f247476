//! Where a command finds a crawl: in folders, or in S3, from which its logs are copied for as long as the command runs.

use std::path::{Path, PathBuf};

pub use adab_bucket::Part;
use adab_bucket::{Bucket, Mirror};
use adab_dataset::Manifest;
use adab_folder::{Folder, FolderError, Output};
use anyhow::{anyhow, bail};

use crate::exit::{BadInput, Failure, crawl_failure};

pub struct Locations {
    paths: Vec<PathBuf>,
    mirrors: Vec<Mirror>,
}

impl Locations {
    /// Makes each location a local path. Of one in S3, only this part is copied.
    pub fn reach(locations: &[PathBuf], part: Part) -> Result<Self, Failure> {
        let mut reached = Self { paths: Vec::new(), mirrors: Vec::new() };
        for path in locations {
            let Some(location) = Bucket::location_of(path) else {
                check_local(path).bad_input()?;
                reached.paths.push(path.clone());
                continue;
            };
            let mirror = Bucket::open(location)
                .and_then(|bucket| Mirror::of(bucket, part))
                .map_err(|error| crawl_failure(error.into()))?;
            if mirror.is_empty() {
                return Err(Failure::Input(anyhow!("{location} holds no crawl")));
            }
            reached.paths.push(mirror.path().to_owned());
            reached.mirrors.push(mirror);
        }
        Ok(reached)
    }

    /// Fails where a recheck has not finished or lacks a shard, so that a corpus would be silently incomplete.
    pub fn finished(self) -> Result<Self, Failure> {
        for path in &self.paths {
            adab_recheck::finished_rechecks(path).bad_input()?;
        }
        Ok(self)
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// The crawl, which can be read for as long as `self` lives.
    pub fn open(&self) -> Result<Output, Failure> {
        self.output().map_err(|error| crawl_failure(error.into()))
    }

    /// The same, with the error as it is.
    pub fn output(&self) -> Result<Output, FolderError> {
        let mut output = Output::open(&self.paths)?;
        self.mirrors.iter().for_each(|mirror| mirror.attach(&mut output));
        Ok(output)
    }

    /// Sends what a takedown changed back to S3.
    pub fn store_changes(&self) -> Result<(), Failure> {
        Ok(self.mirrors.iter().try_for_each(Mirror::store_changes)?)
    }
}

/// Names the usual slips, of which opening the folder would say only that a file is missing.
fn check_local(path: &Path) -> anyhow::Result<()> {
    let cause = if matches!(path.try_exists(), Ok(false)) {
        "there is no such folder"
    } else if is_archive(path) || (!Folder::at(path).exists() && holds_archives(path)) {
        "for anyone's archives, first run `adab recheck ARCHIVES --out DIR --contact ADDRESS`, and give that DIR"
    } else if path.is_file() {
        "it is a file"
    } else if !Folder::at(path).exists() && matches!(Manifest::read(path), Ok(Some(_))) {
        "it is a release; give the crawl that it was made from"
    } else {
        return Ok(());
    };
    bail!("{} is not a crawl's folder: {cause}", path.display())
}

fn is_archive(path: &Path) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    path.is_file()
        && [".warc", ".arc", ".wacz"].iter().any(|it| name.trim_end_matches(".gz").ends_with(it))
}

fn holds_archives(folder: &Path) -> bool {
    let paths: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.iter().any(|path| is_archive(path)) && !paths.iter().any(|path| Folder::at(path).exists())
}
