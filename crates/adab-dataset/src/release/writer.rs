//! Writes each record's fate: its row into the shards, or its reason into `omitted.tsv`.

use std::fs;
use std::io::Write;
use std::path::Path;

use foldhash::HashSet;

use super::annotations::Annotations;
use super::changes::Fingerprints;
use super::checksummed::Checksummed;
use super::drafts::Fate;
use super::removals::Removals;
use super::report::Samples;
use super::shards::Shards;
use super::totals::Tally;
use super::transparency::Contents;
use super::{Manifest, ReleaseOptions, columns, omitted};
use crate::Error;
use crate::error::At;

pub(super) struct Writer<'a> {
    folder: &'a Path,
    annotations: &'a Annotations,
    shards: Shards<'a>,
    omitted: Checksummed,
    tally: Tally,
    fingerprints: Fingerprints,
    removals: Removals<'a>,
    samples: Samples,
    contents: Contents,
    kept_files: HashSet<String>,
    files_of_duplicates: HashSet<String>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        folder: &'a Path,
        options: &ReleaseOptions,
        annotations: &'a Annotations,
        removals: Removals<'a>,
    ) -> Result<Self, Error> {
        let mut omitted = Checksummed::create(folder, omitted::FILE)?;
        writeln!(omitted, "{}", omitted::HEADER).at(folder)?;
        let columns = columns::with(annotations);
        Ok(Self {
            folder,
            annotations,
            fingerprints: Fingerprints::new(columns.clone(), folder),
            shards: Shards::new(folder, columns, options.format, (options.shard_size * 1e6) as u64),
            omitted,
            tally: Tally::default(),
            removals,
            samples: Samples::default(),
            contents: Contents::default(),
            kept_files: HashSet::default(),
            files_of_duplicates: HashSet::default(),
        })
    }

    pub(super) fn add(&mut self, fate: Fate) -> Result<(), Error> {
        match fate {
            Fate::Row(row) => {
                let (annotations, joined) = self.annotations.of(&row.url);
                self.tally.add(&row, joined);
                self.samples.add_row(&row);
                self.contents.add(&row, self.folder);
                self.kept_files.extend(row.content.file.clone());
                let mut values = columns::values(*row);
                values.extend(annotations);
                self.fingerprints.add(&values).at(self.folder)?;
                self.shards.add(values)
            }
            Fate::Omitted(mut omission) => {
                writeln!(self.omitted, "{omission}").at(self.folder)?;
                self.tally.leave_out(omission.reason);
                self.removals.leave_out(&omission.id, omission.reason)?;
                self.files_of_duplicates.extend(omission.file.take());
                self.samples.add_omission(omission);
                Ok(())
            }
        }
    }

    /// Ends its files, fills in the manifest's totals, changes and files, and returns what the report and the
    /// summary for regulators need.
    pub(super) fn finish(
        self,
        previous: Option<(&Path, &Manifest)>,
        manifest: &mut Manifest,
    ) -> Result<(Samples, Contents), Error> {
        for file in self.files_of_duplicates.difference(&self.kept_files) {
            let path = self.folder.join(file);
            fs::remove_file(&path).at(&path)?;
        }
        manifest.totals = self.tally.finish(self.annotations);
        manifest.files = self.shards.finish()?;
        manifest.files.push(self.omitted.finish()?);
        let lists = self.fingerprints.write(self.folder, previous, self.removals, manifest)?;
        manifest.files.extend(lists);
        Ok((self.samples, self.contents))
    }
}
