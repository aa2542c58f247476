//! Shares of a recheck's input, and the check that none of their output is missing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};

use adab_folder::Folder;
use serde::Deserialize;

use crate::Error;
use crate::output::REPORT;
use crate::row::host_part;
use crate::rules;

/// One of several equal shares of a folder's files, written `I/N` with `I` from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    index: usize,
    count: usize,
}

impl Share {
    /// All of the files.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub(crate) fn of<T>(self, files: Vec<T>) -> impl Iterator<Item = T> {
        files.into_iter().skip(self.index).step_by(self.count)
    }

    /// Whether a URL's host is in this share of all hosts. Every machine gives the same answer.
    pub(crate) fn has_host_of(self, url: &str) -> bool {
        self == Self::WHOLE
            || adab_policy::fingerprint(host_part(url)) as u64 % self.count as u64
                == self.index as u64
    }

    /// The name of its folder in S3.
    pub(crate) fn name(self) -> String {
        format!("shard-{:05}-of-{:05}", self.index, self.count)
    }
}

impl std::str::FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        let share = text.split_once('/').and_then(parse).filter(|it| it.index < it.count);
        share.ok_or("expected I/N with I from 0, such as 0/8 for the first of eight shards")
    }
}

impl Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

/// A report has only its format until the first run has ended.
#[derive(Deserialize)]
struct Reported {
    rows: Option<u64>,
    shard: Option<String>,
    rules_from: Option<String>,
}

impl Reported {
    fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(REPORT);
        let Ok(report) = fs::read(&path) else { return Ok(None) };
        serde_json::from_slice(&report).map_err(|cause| Error::in_file(&path, cause))
    }
}

/// Fails where shards come without the folder of their rules, which holds the evidence for their decisions.
pub fn check_rules_given(folders: &[Folder]) -> Result<(), Error> {
    if folders.iter().any(|folder| folder.path().join(rules::FILE).exists()) {
        return Ok(());
    }
    for folder in folders {
        // A damaged report is no reason to leave the log unchecked.
        if let Ok(Some(Reported { rules_from: Some(rules), .. })) = Reported::read(folder.path()) {
            return Err(Error::Input(format!(
                "this recheck decided by `--rules {rules}`; give that folder too, as `--rules-only` wrote it"
            )));
        }
    }
    Ok(())
}

/// The share that a finished recheck took, or `None` if the folder holds no recheck.
fn finished_share(folder: &Path) -> Result<Option<Share>, Error> {
    let Some(Reported { rows, shard, .. }) = Reported::read(folder)? else { return Ok(None) };
    if rows.is_none() {
        return Err(Error::in_file(folder, "this recheck has not finished; run it again"));
    }
    let share = shard.map_or(Ok(Share::WHOLE), |text| text.parse());
    share.map(Some).map_err(|cause| Error::in_file(&folder.join(REPORT), cause))
}

/// The folders of the rechecks at a path: itself, or those in it. It fails where one has not finished or a shard is
/// missing, since what that holds may refuse the pages of the others.
pub fn finished_rechecks(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if finished_share(path)?.is_some() {
        return Ok(vec![path.to_owned()]);
    }
    let mut folders = Vec::new();
    let mut indexes = BTreeMap::<usize, BTreeSet<usize>>::new();
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        if let Some(Share { index, count }) = finished_share(&entry.path())? {
            indexes.entry(count).or_default().insert(index);
            folders.push(entry.path());
        }
    }
    for (count, present) in indexes {
        if let Some(index) = (0..count).find(|index| !present.contains(index)) {
            let (found, first) = (present.len(), Share { index, count });
            return Err(Error::Input(format!(
                "only {found} of {count} shards are there; run the others, starting with --shard {first}"
            )));
        }
    }
    folders.sort();
    Ok(folders)
}
