//! Tells what kind of dataset a path holds, and finds its files.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use adab_folder::{Folder, FolderError, Output};
use walkdir::WalkDir;

use crate::Error;
use crate::archive::Packing;
use crate::output::{DATA, REPORT};

/// The endings of a folder's shards, before any `.gz`. The second set counts only where the first finds nothing,
/// since such files usually describe a dataset.
const ENDINGS: [&[&str]; 2] = [
    &[
        ".parquet", ".jsonl", ".ndjson", ".json.gz", ".csv", ".tsv", ".warc", ".arc", ".wacz",
        ".wet", ".wat",
    ],
    &[".json", ".txt"],
];

/// One of several equal shares of a folder's files, written `I/N` with `I` from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    index: usize,
    count: usize,
}

impl Share {
    /// All of the files.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    fn of<T>(self, files: Vec<T>) -> impl Iterator<Item = T> {
        files.into_iter().skip(self.index).step_by(self.count)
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

pub(crate) enum Input {
    Shards(Vec<Shard>),
    Crawl(Box<Output>),
}

pub(crate) struct Shard {
    pub(crate) path: PathBuf,
    /// The path of its copy in the output folder.
    pub(crate) name: PathBuf,
    /// Its path in the input.
    pub(crate) source: String,
    /// `None` for a table.
    pub(crate) packing: Option<Packing>,
    stamp: (u64, Option<SystemTime>),
}

impl Input {
    /// The files of a dataset. A crawl has none.
    pub(crate) fn shards(&self) -> &[Shard] {
        match self {
            Self::Shards(shards) => shards,
            Self::Crawl(_) => &[],
        }
    }

    pub(crate) fn open(
        path: &Path,
        out: &Path,
        share: Share,
        notices: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let not_a_file =
            || Error::in_file(path, "it is read twice, so it must be a file or a folder");
        let whole = match path.canonicalize() {
            Err(_) if path == "-" => return Err(not_a_file()),
            whole => whole.map_err(|cause| Error::in_file(path, cause))?,
        };
        let out = out.canonicalize().ok();
        if out.as_ref().is_some_and(|out| whole == *out || whole.starts_with(out.join(DATA))) {
            return Err(Error::in_file(
                path,
                "it would be written over; give --out another folder",
            ));
        }
        if whole.is_file() {
            let name = Path::new(path.file_name().unwrap_or_default());
            return Ok(Self::Shards(share.of(vec![Shard::open(path, name)?]).collect()));
        } else if !whole.is_dir() {
            return Err(not_a_file());
        }
        let data = path.join(DATA);
        if data.is_dir() && !path.join(REPORT).exists() {
            let mut beside = files_in(path)?;
            beside.retain(|file| !file.starts_with(&data) && has_ending(file, ENDINGS[0]));
            notices.extend(passed_over(&beside, "outside data/"));
        }
        let folder = if data.is_dir() { &data } else { path };
        let files =
            if Folder::at(folder).exists() { Vec::new() } else { shards_in(folder, notices)? };
        if files.is_empty() && share != Share::WHOLE {
            return Err(Error::in_file(
                path,
                "--shard takes a share of a folder of archives or tables",
            ));
        } else if files.is_empty() {
            return Self::crawl(path);
        }
        let open = |file: PathBuf| Shard::open(&file, file.strip_prefix(folder).unwrap_or(&file));
        share.of(files).map(open).collect::<Result<_, _>>().map(Self::Shards)
    }

    /// A crawl's folder, or a folder of workers' folders.
    fn crawl(path: &Path) -> Result<Self, Error> {
        let whole = |crawl: Output| {
            crawl
                .folders()
                .iter()
                .try_for_each(adab_folder::Folder::check_log_length)
                .map(|()| crawl)
        };
        Output::open([path]).and_then(whole).map(|crawl| Self::Crawl(crawl.into())).map_err(
            |error| match error {
                FolderError::NotACrawl(_) => Error::in_file(
                    path,
                    "it holds no crawl, and no Parquet, JSON Lines, CSV or WARC file",
                ),
                error => Error::input(error),
            },
        )
    }
}

/// All but hidden files, and those of the crawls and rechecks that lie in the folder.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_output = entry.file_type().is_dir()
            && (Folder::at(entry.path()).exists() || entry.path().join(REPORT).exists());
        entry.depth() == 0 || !(is_output || entry.file_name().as_encoded_bytes().starts_with(b"."))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let entry = entry.map_err(Error::input)?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    endings
        .iter()
        .any(|ending| name.ends_with(ending) || name.trim_end_matches(".gz").ends_with(ending))
}

fn passed_over(files: &[PathBuf], why: &str) -> Option<String> {
    let (first, count) = (files.first()?.display(), files.len());
    Some(format!("files {why} were not read or copied: {count}, such as {first}"))
}

fn shards_in(folder: &Path, notices: &mut Vec<String>) -> Result<Vec<PathBuf>, Error> {
    let files = files_in(folder)?;
    let endings =
        ENDINGS.into_iter().find(|endings| files.iter().any(|file| has_ending(file, endings)));
    let Some(endings) = endings else { return Ok(Vec::new()) };
    let (shards, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| has_ending(file, endings));
    notices.extend(passed_over(&others, "of other kinds"));
    Ok(shards)
}

fn stamp(path: &Path) -> io::Result<(u64, Option<SystemTime>)> {
    fs::metadata(path).map(|file| (file.len(), file.modified().ok()))
}

impl Shard {
    fn open(path: &Path, name: &Path) -> Result<Self, Error> {
        let open = || -> io::Result<Self> {
            let by_name = has_ending(path, &[".warc", ".arc"]).then_some(Packing::Records);
            Ok(Self {
                path: path.to_owned(),
                name: Path::new(DATA).join(name),
                source: name.to_string_lossy().into_owned(),
                packing: Packing::of(path)?.or(by_name),
                stamp: stamp(path)?,
            })
        };
        open().map_err(|cause| Error::in_file(path, cause))
    }

    /// Rows are kept by their number, which means nothing in a file that has changed.
    pub(crate) fn check_unchanged(&self) -> Result<(), Error> {
        match stamp(&self.path) {
            Ok(stamp) if stamp == self.stamp => Ok(()),
            _ => Err(Error::in_file(&self.path, "it changed during the recheck; run it again")),
        }
    }
}
