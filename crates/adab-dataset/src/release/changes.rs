//! What changed since the last release, told from a sorted list of each row's id and fingerprint.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use adab_folder::FolderError;
use adab_io::Sorter;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::checksummed::{Checksummed, Saved};
use super::columns::{self, Column};
use super::removals::{Reasons, Removals};
use super::shards::DATA;
use super::{Manifest, key};
use crate::Error;
use crate::error::At;

pub(super) const FINGERPRINTS: &str = "fingerprints.txt";
/// It names rows by id alone, since a removed row's URL may have been taken down (U12).
pub(super) const CHANGES: &str = "changes.tsv";

/// The columns that a refresh may change although the page says the same.
const OF_THE_VISIT: [&str; 4] = ["fetched_at", "checked_at", "sha256", "robots_sha256"];

type Fingerprint = ([u8; 16], [u8; 8]);
/// A release's fingerprints, in order.
type Listed = Box<dyn Iterator<Item = Result<Fingerprint, Error>>>;

/// How the rows differ from those of the last release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changes {
    /// The version of that release, unless this is the first.
    pub since: Option<String>,
    /// Rows that it lacked.
    pub added: u64,
    /// Rows whose text, licence, verdict or annotations differ.
    pub changed: u64,
    /// Rows that are gone.
    pub removed: u64,
}

pub(super) struct Fingerprints {
    columns: Vec<Column>,
    rows: Sorter<Fingerprint>,
    /// A hash of the columns' names and types.
    whole: Sha256,
    /// The sum of the rows' hashes, since a refresh changes their order.
    sum: u128,
}

impl Fingerprints {
    pub(super) fn new(columns: Vec<Column>, scratch: &Path) -> Self {
        let mut whole = Sha256::new();
        for column in &columns {
            whole.update(format!("{:?} {}\n", column.name, column.kind.name()));
        }
        Self { columns, rows: Sorter::spilling_to(scratch.to_owned()), whole, sum: 0 }
    }

    /// Adds a row, with a value for each column.
    pub(super) fn add(&mut self, values: &[Value]) -> io::Result<()> {
        let fields: Vec<(&str, &Value)> =
            self.columns.iter().map(|column| &*column.name).zip(values).collect();
        let fingerprint = fingerprint(&fields);
        // The fingerprint stands for the text, which is most of a row.
        let mut row = Sha256::new_with_prefix(fingerprint);
        for (name, value) in &fields {
            if *name != "text" && !OF_THE_VISIT.contains(name) {
                add_value(&mut row, value);
            }
        }
        let row = row.finalize();
        self.sum = self.sum.wrapping_add(u128::from_le_bytes(std::array::from_fn(|at| row[at])));
        self.rows.add(values[0].as_str().and_then(key).map(|id| (id, fingerprint)))
    }

    /// Writes both files, and sets the manifest's digest, number and changes.
    pub(super) fn write(
        self,
        release: &Path,
        previous: Option<(&Path, &Manifest)>,
        removals: Removals<'_>,
        manifest: &mut Manifest,
    ) -> Result<[Saved; 2], Error> {
        manifest.digest =
            const_hex::encode(self.whole.chain_update(self.sum.to_le_bytes()).finalize());
        let mut list = Checksummed::create(release, FINGERPRINTS)?;
        for row in self.rows.sorted() {
            let (id, row) = row.at(release)?;
            let (id, row) = (const_hex::encode(id), const_hex::encode(row));
            writeln!(list, "{id} {row}").at(&release.join(FINGERPRINTS))?;
        }
        let list = list.finish()?;

        let (mut changes, path) = (Checksummed::create(release, CHANGES)?, release.join(CHANGES));
        match previous {
            // The same rows are the same release again, which still tells how it differs from the one before.
            Some((folder, same)) if same.digest == manifest.digest => {
                let earlier = folder.join(CHANGES);
                io::copy(&mut File::open(&earlier).at(&earlier)?, &mut changes).at(&path)?;
                (manifest.number, manifest.changes) = (same.number, same.changes.clone());
            }
            _ => {
                let earlier = previous.map(read).transpose()?;
                let earlier = earlier.unwrap_or_else(|| Box::new(std::iter::empty()));
                let rows = read_list(release, manifest)?;
                let (found, unknown) =
                    compare(earlier, rows, removals.reasons(), &mut changes, &path)?;
                // An empty release is right where this crawl saw the earlier pages go or be refused.
                // Where it knows none of them, the wrong crawl was named.
                if manifest.totals.records() == 0 && unknown > 0 && unknown == found.removed {
                    return Err(Error::input(
                        "this crawl holds no pages and knows none of the last release's, so nothing was \
                         released: name the crawl that the release was made from, or another --out",
                    ));
                }
                manifest.changes = found;
                manifest.changes.since = previous.map(|(_, previous)| previous.version.clone());
                manifest.number = previous.map_or(1, |(_, previous)| previous.number + 1);
            }
        }
        Ok([changes.finish()?, list])
    }
}

/// A hash of what makes a row "changed". Markup that changes around the same text is no part of it.
fn fingerprint(fields: &[(&str, &Value)]) -> [u8; 8] {
    let value = |wanted: &str| {
        fields.iter().find(|(name, _)| *name == wanted).map_or(&Value::Null, |it| it.1)
    };
    let mut hash = Sha256::new();
    for name in ["text", "license", "license_url", "decision"] {
        add_value(&mut hash, value(name));
    }
    if value("text").is_null() && value("decision") == "fetch" {
        add_value(&mut hash, value("sha256"));
    }
    let is_annotation = |name: &str| columns::standard_names().all(|standard| standard != name);
    let mut annotations: Vec<_> =
        fields.iter().filter(|(name, value)| !value.is_null() && is_annotation(name)).collect();
    annotations.sort_by_key(|(name, _)| name);
    for annotation in annotations {
        add_value(&mut hash, &serde_json::json!(annotation));
    }
    let hash = hash.finalize();
    std::array::from_fn(|index| hash[index])
}

fn add_value(hash: &mut Sha256, value: &Value) {
    match value {
        Value::String(text) => {
            hash.update((text.len() as u64).to_le_bytes());
            hash.update(text);
        }
        Value::Null => hash.update([0xFF]),
        other => hash.update(format!("{other}\n")),
    }
}

/// The fingerprints of format 1 covered more columns, so they are made again from its rows. Where its shards have been
/// moved away, its own list serves, and every row that stays counts as changed.
fn read_format_1(release: &Path, manifest: &Manifest) -> Option<Vec<Fingerprint>> {
    let mut rows = Vec::new();
    for shard in manifest.files.iter().filter(|file| file.path.starts_with(DATA)) {
        for row in adab_table::read_rows(&release.join(&shard.path)).ok()? {
            let row = row.ok()?;
            let fields: Vec<_> = row.fields.iter().map(|(name, value)| (&**name, value)).collect();
            rows.push((key(row.id.as_deref()?)?, fingerprint(&fields)));
        }
    }
    rows.sort_unstable();
    (rows.len() as u64 == manifest.totals.rows).then_some(rows)
}

fn read((release, manifest): (&Path, &Manifest)) -> Result<Listed, Error> {
    if manifest.release_format == 1
        && let Some(rows) = read_format_1(release, manifest)
    {
        return Ok(Box::new(rows.into_iter().map(Ok)));
    }
    read_list(release, manifest)
}

/// A list that is out of order, or has not a line for each row, ends in an error.
fn read_list(release: &Path, manifest: &Manifest) -> Result<Listed, Error> {
    let path = release.join(FINGERPRINTS);
    let mut lines = BufReader::new(File::open(&path).at(&path)?).lines();
    let parse = |line: &str| {
        let (id, row) = line.split_once(' ')?;
        Some((key(id)?, const_hex::decode_to_array(row).ok()?))
    };
    let (mut left, mut last) = (manifest.totals.rows, None);
    let mut next = move || {
        let line = lines.next().transpose().at(&path)?;
        let row = line.as_deref().and_then(parse);
        if row.is_some() != (left > 0) || (row.is_some() && row < last) {
            return Err(FolderError::damaged(&path, "it does not list the release's rows").into());
        }
        left = left.saturating_sub(1);
        last = row;
        Ok(row)
    };
    Ok(Box::new(std::iter::from_fn(move || next().transpose())))
}

/// Writes the changes to `out`, which is at `path`. It also counts the removed rows that the crawl does not know.
fn compare(
    mut earlier: Listed,
    mut rows: Listed,
    mut reasons: Reasons,
    out: &mut impl Write,
    path: &Path,
) -> Result<(Changes, u64), Error> {
    let (mut changes, mut unknown) = (Changes::default(), 0);
    writeln!(out, "id\tchange\treason").at(path)?;
    let mut note = |id: [u8; 16], change: &str, reason: &str| {
        writeln!(out, "{}\t{change}\t{reason}", const_hex::encode(id)).at(path)
    };
    let (mut old, mut new) = (earlier.next().transpose()?, rows.next().transpose()?);
    loop {
        match (old, new) {
            (Some((id, before)), Some((same, after))) if id == same => {
                if before != after {
                    changes.changed += 1;
                    note(id, "changed", "")?;
                }
                old = earlier.next().transpose()?;
                new = rows.next().transpose()?;
            }
            (Some((id, _)), _) if new.is_none() || old < new => {
                let reason = reasons.of(&id).at(path)?;
                changes.removed += 1;
                unknown += u64::from(reason.is_none());
                note(id, "removed", reason.as_deref().unwrap_or("not_in_crawl"))?;
                old = earlier.next().transpose()?;
            }
            (_, Some((id, _))) => {
                changes.added += 1;
                note(id, "added", "")?;
                new = rows.next().transpose()?;
            }
            (_, None) => return Ok((changes, unknown)),
        }
    }
}
