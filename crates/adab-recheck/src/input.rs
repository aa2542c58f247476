//! Tells what kind of dataset a path holds, and finds its files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use adab_folder::{Folder, FolderError, Output};
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;

use crate::Error;
use crate::output::{DATA, REPORT};

/// The endings of a folder's shards, before any `.gz`. The second set counts only where the first finds nothing,
/// since such files usually describe a dataset.
const ENDINGS: [&[&str]; 2] = [
    &[".parquet", ".jsonl", ".ndjson", ".json.gz", ".csv", ".tsv", ".warc", ".wet", ".wat"],
    &[".json", ".txt"],
];

pub(crate) enum Input {
    Shards(Vec<Shard>),
    Crawl(Box<Output>),
}

pub(crate) struct Shard {
    pub(crate) path: PathBuf,
    /// The path of its copy in the output folder.
    pub(crate) name: PathBuf,
    pub(crate) is_warc: bool,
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

    pub(crate) fn open(path: &Path, out: &Path, notices: &mut Vec<String>) -> Result<Self, Error> {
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
            return Ok(Self::Shards(vec![Shard::open(path, name)?]));
        } else if !whole.is_dir() {
            return Err(not_a_file());
        }
        let data = path.join(DATA);
        if data.is_dir() && !path.join(REPORT).exists() {
            let mut beside = files_in(path)?;
            beside.retain(|file| !file.starts_with(&data) && has_ending(file, ENDINGS[0]));
            notices.extend(passed_over(&beside, "outside data/"));
        }
        let shards = match Folder::at(path).exists() {
            _ if data.is_dir() => shards_in(&data, notices)?,
            true => Vec::new(),
            false => shards_in(path, notices)?,
        };
        if shards.is_empty() { Self::crawl(path) } else { Ok(Self::Shards(shards)) }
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

fn shards_in(folder: &Path, notices: &mut Vec<String>) -> Result<Vec<Shard>, Error> {
    let files = files_in(folder)?;
    let endings =
        ENDINGS.into_iter().find(|endings| files.iter().any(|file| has_ending(file, endings)));
    let Some(endings) = endings else { return Ok(Vec::new()) };
    let (shards, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| has_ending(file, endings));
    notices.extend(passed_over(&others, "of other kinds"));
    shards.iter().map(|path| Shard::open(path, path.strip_prefix(folder).unwrap_or(path))).collect()
}

fn stamp(path: &Path) -> io::Result<(u64, Option<SystemTime>)> {
    fs::metadata(path).map(|file| (file.len(), file.modified().ok()))
}

impl Shard {
    fn open(path: &Path, name: &Path) -> Result<Self, Error> {
        let starts_as_warc = |input: &mut dyn Read| {
            let mut start = [0; 5];
            input.read_exact(&mut start).is_ok() && start == *b"WARC/"
        };
        let open = || -> io::Result<Self> {
            let is_warc = starts_as_warc(&mut File::open(path)?)
                || starts_as_warc(&mut MultiGzDecoder::new(File::open(path)?))
                || has_ending(path, &[".warc"]);
            let name = Path::new(DATA).join(name);
            Ok(Self { path: path.to_owned(), name, is_warc, stamp: stamp(path)? })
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
