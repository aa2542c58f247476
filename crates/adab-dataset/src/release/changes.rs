//! What changed since the last release, told from a sorted list of each row's id and fingerprint.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use adab_folder::{FolderError, Usable};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Manifest;
use super::checksummed::{Checksummed, Saved};
use super::columns::Column;
use super::removals::Removals;
use super::row::Row;
use super::selection::key;
use crate::Error;
use crate::error::At;

pub(super) const FINGERPRINTS: &str = "fingerprints.txt";
/// It names rows by id alone, since a removed row's URL may have been taken down (U12).
pub(super) const CHANGES: &str = "changes.tsv";

type Fingerprint = ([u8; 16], [u8; 8]);

/// How the rows differ from those of the last release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changes {
    /// The version of that release, unless this is the first.
    pub since: Option<String>,
    /// Rows that it lacked.
    pub added: u64,
    /// Rows whose content, verdict or annotations differ.
    pub changed: u64,
    /// Rows that are gone.
    pub removed: u64,
}

#[derive(Default)]
pub(super) struct Fingerprints {
    rows: Vec<Fingerprint>,
    whole: Sha256,
}

impl Fingerprints {
    pub(super) fn add(&mut self, row: &Row) {
        let content = std::array::from_fn(|index| row.digests[0][index]);
        self.rows.extend(key(&row.id).map(|id| (id, content)));
        self.whole.update(row.digests.as_flattened());
    }

    /// A hash of all columns and rows, whatever the format of the shards.
    pub(super) fn digest(&self, columns: &[Column]) -> String {
        let mut hash = self.whole.clone();
        for column in columns {
            hash.update(format!("{:?} {}\n", column.name, column.kind.name()));
        }
        const_hex::encode(hash.finalize())
    }

    /// Writes both files, and sets the manifest's number and changes.
    pub(super) fn write(
        mut self,
        release: &Path,
        previous: Option<(&Path, &Manifest)>,
        usable: &Usable<'_>,
        mut removals: Removals,
        manifest: &mut Manifest,
    ) -> Result<[Saved; 2], Error> {
        self.rows.sort_unstable();
        let mut list = Checksummed::create(release, FINGERPRINTS)?;
        let mut lines =
            self.rows.iter().map(|(id, row)| (const_hex::encode(id), const_hex::encode(row)));
        lines
            .try_for_each(|(id, row)| writeln!(list, "{id} {row}"))
            .at(&release.join(FINGERPRINTS))?;

        let (mut changes, path) = (Checksummed::create(release, CHANGES)?, release.join(CHANGES));
        match previous {
            // The same rows are the same release again, which still tells how it differs from the one before.
            Some((folder, same)) if same.digest == manifest.digest => {
                let earlier = folder.join(CHANGES);
                io::copy(&mut File::open(&earlier).at(&earlier)?, &mut changes).at(&path)?;
                (manifest.number, manifest.changes) = (same.number, same.changes.clone());
            }
            _ => {
                let earlier = previous.map(read).transpose()?.unwrap_or_default();
                if !earlier.is_empty() {
                    let had_row = |id: &_| earlier.binary_search_by_key(id, |row| row.0).is_ok();
                    removals.add_absent(usable, had_row)?;
                }
                manifest.changes =
                    compare(&earlier, &self.rows, &removals, &mut changes).at(&path)?;
                manifest.changes.since = previous.map(|(_, previous)| previous.version.clone());
                manifest.number = previous.map_or(1, |(_, previous)| previous.number + 1);
            }
        }
        Ok([changes.finish()?, list.finish()?])
    }
}

fn read((release, manifest): (&Path, &Manifest)) -> Result<Vec<Fingerprint>, Error> {
    let path = release.join(FINGERPRINTS);
    let parse = |line: &str| {
        let (id, row) = line.split_once(' ')?;
        Some((key(id)?, const_hex::decode_to_array(row).ok()?))
    };
    let mut rows = Vec::new();
    for line in BufReader::new(File::open(&path).at(&path)?).lines() {
        rows.extend(parse(&line.at(&path)?));
    }
    if rows.len() as u64 != manifest.totals.rows || !rows.is_sorted() {
        return Err(FolderError::damaged(&path, "it does not list the release's rows").into());
    }
    Ok(rows)
}

fn compare(
    mut old: &[Fingerprint],
    mut new: &[Fingerprint],
    removals: &Removals,
    out: &mut impl Write,
) -> io::Result<Changes> {
    let mut changes = Changes::default();
    writeln!(out, "id\tchange\treason")?;
    loop {
        let order = match (old.first(), new.first()) {
            (None, None) => return Ok(changes),
            (Some(old), Some(new)) => old.0.cmp(&new.0),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
        };
        let change = match order {
            Ordering::Less => Some((old[0].0, "removed", &mut changes.removed)),
            Ordering::Greater => Some((new[0].0, "added", &mut changes.added)),
            Ordering::Equal => {
                (old[0] != new[0]).then_some((new[0].0, "changed", &mut changes.changed))
            }
        };
        if let Some((id, name, count)) = change {
            *count += 1;
            let reason = if order.is_lt() { removals.reason(&id) } else { String::new() };
            writeln!(out, "{}\t{name}\t{reason}", const_hex::encode(id))?;
        }
        (old, new) = (&old[usize::from(order.is_le())..], &new[usize::from(order.is_ge())..]);
    }
}
