//! What changed since the last release, told from a sorted list of each row's id and fingerprint.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use adab_folder::{FolderError, Usable};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::checksummed::{Checksummed, Saved};
use super::columns::{self, Column};
use super::removals::Removals;
use super::shards::DATA;
use super::{Manifest, key};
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
    /// Rows whose text, licence, verdict or annotations differ.
    pub changed: u64,
    /// Rows that are gone.
    pub removed: u64,
}

pub(super) struct Fingerprints {
    columns: Vec<Column>,
    rows: Vec<Fingerprint>,
    /// A hash of all columns and rows, whatever the format of the shards.
    whole: Sha256,
}

impl Fingerprints {
    pub(super) fn new(columns: Vec<Column>) -> Self {
        let mut whole = Sha256::new();
        for column in &columns {
            whole.update(format!("{:?} {}\n", column.name, column.kind.name()));
        }
        Self { columns, rows: Vec::new(), whole }
    }

    /// Adds a row, with a value for each column.
    pub(super) fn add(&mut self, values: &[Value]) {
        let fields: Vec<(&str, &Value)> =
            self.columns.iter().map(|column| &*column.name).zip(values).collect();
        let fingerprint = fingerprint(&fields);
        self.rows.extend(values[0].as_str().and_then(key).map(|id| (id, fingerprint)));
        // The fingerprint stands for the text, which is most of a row.
        self.whole.update(fingerprint);
        for (_, value) in fields.iter().filter(|(name, _)| *name != "text") {
            add_value(&mut self.whole, value);
        }
    }

    /// Writes both files, and sets the manifest's digest, number and changes.
    pub(super) fn write(
        mut self,
        release: &Path,
        previous: Option<(&Path, &Manifest)>,
        usable: &Usable<'_>,
        mut removals: Removals,
        manifest: &mut Manifest,
    ) -> Result<[Saved; 2], Error> {
        manifest.digest = const_hex::encode(self.whole.finalize());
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
                    // An empty release is right where this crawl saw the earlier pages go or be refused.
                    // Where it knows none of them, the wrong crawl was named.
                    if usable.is_empty() && removals.is_empty() {
                        return Err(Error::input(
                            "this crawl holds no pages and knows none of the last release's, so nothing was \
                             released: name the crawl that the release was made from, or another --out",
                        ));
                    }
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

fn read((release, manifest): (&Path, &Manifest)) -> Result<Vec<Fingerprint>, Error> {
    if manifest.release_format == 1
        && let Some(rows) = read_format_1(release, manifest)
    {
        return Ok(rows);
    }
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
