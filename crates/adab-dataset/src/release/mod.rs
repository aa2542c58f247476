//! A release: the part of a crawl that may be published and trained on (U11).
//!
//! One pass over the log chooses the rows. A second extracts them on every core and writes them in the log's order.

mod annotations;
mod card;
mod changes;
mod checksummed;
mod columns;
mod content;
mod croissant;
mod filter;
mod manifest;
mod parallel;
mod parquet;
mod removals;
mod row;
mod selection;
mod shards;
mod stage;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use adab_folder::Output;
use adab_policy::Purpose;
use jiff::Timestamp;

use self::annotations::Annotations;
pub use self::changes::Changes;
use self::changes::Fingerprints;
pub use self::checksummed::Saved;
use self::filter::Filter;
use self::manifest::Tally;
pub use self::manifest::{Domain, LeftOut, Manifest, RELEASE_FORMAT, Totals};
use self::removals::Removals;
use self::row::Rows;
use self::selection::Selection;
pub use self::shards::DataFormat;
use self::shards::Shards;
use self::stage::Stage;
use crate::Error;

/// What to release, and how. The same crawl and settings give the same bytes.
#[derive(Clone, Debug)]
pub struct Release {
    /// The format of the shards.
    pub format: DataFormat,
    /// Keeps only these languages, as BCP 47 tags; `none` is a row without one. Empty keeps all.
    pub languages: Vec<String>,
    /// Keeps only these licences, as SPDX identifiers with or without a version; `none` is a row without one.
    pub licenses: Vec<String>,
    /// Tables whose columns are joined to the rows by URL or id.
    pub annotations: Vec<PathBuf>,
    /// Keeps a row for each URL that serves the same bytes.
    pub keep_duplicates: bool,
    /// Copies downloads and media. They are listed either way.
    pub copy_files: bool,
    /// The bytes of values, before compression, at which a shard ends.
    pub shard_size: u64,
    /// The release to compare with, in place of the one in the output folder.
    pub previous: Option<PathBuf>,
    /// The dataset's name.
    pub name: String,
    /// Its version. By default the first is 1.0.0, and each release whose rows differ takes the next major number.
    pub version: Option<String>,
    /// What it is about.
    pub description: Option<String>,
    /// Who publishes it. By default, the crawl's contact.
    pub creator: Option<String>,
    /// Where it is published. By default, the crawl's contact.
    pub url: Option<url::Url>,
    /// The time at which `unavailable_after` is judged. It is not written anywhere.
    pub now: Timestamp,
    /// How many pages are extracted at once.
    pub threads: NonZero<usize>,
}

impl Default for Release {
    fn default() -> Self {
        Self {
            format: DataFormat::default(),
            languages: Vec::new(),
            licenses: Vec::new(),
            annotations: Vec::new(),
            keep_duplicates: false,
            copy_files: true,
            shard_size: 500_000_000,
            previous: None,
            name: "web-crawl".to_owned(),
            version: None,
            description: None,
            creator: None,
            url: None,
            now: Timestamp::now(),
            threads: std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
        }
    }
}

impl Release {
    /// Writes the release to a new folder, or in the place of an earlier release, which a failure leaves whole.
    pub fn write(&self, output: &Output, out: &Path) -> Result<Manifest, Error> {
        self.write_watched(output, out, |_, _| {})
    }

    /// As [`Release::write`], telling `progress` how many records are done and how many there are.
    pub fn write_watched(
        &self,
        output: &Output,
        out: &Path,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Manifest, Error> {
        output.folders().iter().try_for_each(adab_folder::Folder::check_log_length)?;
        let filter = Filter::new(&self.languages, &self.licenses)?;
        let annotations = Annotations::read(&self.annotations)?;
        let stage = Stage::open(out)?;
        let previous_folder = self.previous.as_deref().unwrap_or(out);
        let previous = Manifest::read(previous_folder)?;
        if previous.is_none() && self.previous.is_some() {
            let folder = previous_folder.display();
            return Err(Error::Input(format!("{folder} is not a release: it has no manifest")));
        }

        let usable = output.usable(Purpose::Train, self.now)?;
        let selection = Selection::make(&usable, self, &annotations)?;
        let columns = [columns::standard(), annotations.columns().to_vec()].concat();
        let rows = Rows {
            usable: &usable,
            release: self,
            filter: &filter,
            annotations: &annotations,
            folder: stage.path(),
        };
        let mut shards = Shards::new(stage.path(), &columns, self.format, self.shard_size);
        let (mut tally, mut fingerprints) = (Tally::default(), Fingerprints::default());
        let mut removals = Removals::default();
        let mut done = 0;
        parallel::map_in_order(
            selection.records()?,
            self.threads,
            || output.archive(),
            |archive, record| {
                let record = record?;
                let url = record.0.url.to_string();
                Ok::<_, Error>((url, rows.make(archive, record)?))
            },
            |made| {
                done += 1;
                progress(done, selection.len());
                match made? {
                    (_, Ok(row)) => {
                        tally.add(&row);
                        fingerprints.add(&row);
                        shards.add(row.into_values())
                    }
                    (url, Err(reason)) => {
                        removals.leave_out(&url, reason);
                        tally.leave_out(reason);
                        Ok(())
                    }
                }
            },
        )?;

        let mut files = shards.finish()?;
        let mut manifest = Manifest::new(self, output, selection.date, tally, &annotations);
        manifest.digest = fingerprints.digest(&columns);
        let previous = previous.as_ref().map(|manifest| (previous_folder, manifest));
        files.extend(fingerprints.write(
            stage.path(),
            previous,
            &usable,
            removals,
            &mut manifest,
        )?);
        manifest.version = self
            .version
            .clone()
            .unwrap_or_else(|| manifest.version_after(previous.map(|(_, it)| it)));
        manifest.files = files;
        for (name, text) in [
            (croissant::FILE, croissant::write(&manifest, &columns)),
            (card::FILE, card::write(&manifest, &columns)),
        ] {
            manifest.files.push(checksummed::save(stage.path(), name, &text)?);
        }
        manifest.save(stage.path())?;
        stage.publish()?;
        Ok(manifest)
    }
}
