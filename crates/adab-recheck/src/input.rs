//! Tells what kind of dataset a path holds, and finds its files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use adab_bucket::{Bucket, Object};
use adab_folder::{Folder, FolderError, Output, Seekable};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::archive::Packing;
use crate::output::{DATA, REPORT};
use crate::{Error, Share};

/// The endings of a folder's shards, before any `.gz`. The second set counts only where the first finds nothing,
/// since such files usually describe a dataset.
const ENDINGS: [&[&str]; 2] = [
    &[
        ".parquet", ".jsonl", ".ndjson", ".json.gz", ".csv", ".tsv", ".warc", ".arc", ".wacz",
        ".wet", ".wat",
    ],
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
    /// Its path in the input.
    pub(crate) source: String,
    /// `None` for a table.
    pub(crate) packing: Option<Packing>,
    storage: Storage,
}

enum Storage {
    /// A file, with its length and date.
    File((u64, Option<SystemTime>)),
    Object(Box<Object>),
}

/// A shard as a local file, for readers that need one. A copy goes when this does.
pub(crate) struct OnDisk {
    pub(crate) path: PathBuf,
    _copy: Option<TempDir>,
}

impl Input {
    /// The files of a dataset. A crawl has none.
    pub(crate) fn shards(&self) -> &[Shard] {
        match self {
            Self::Shards(shards) => shards,
            Self::Crawl(_) => &[],
        }
    }

    /// Keeps a share of the files, and tells the archives among those from the tables.
    pub(crate) fn narrow(self, share: Share) -> Result<Self, Error> {
        match self {
            Self::Shards(all) => {
                share.of(all).map(Shard::examined).collect::<Result<_, _>>().map(Self::Shards)
            }
            Self::Crawl(_) if share == Share::WHOLE => Ok(self),
            Self::Crawl(_) => Err(Error::input(
                "--shard takes a share of a folder of archives or tables, and not of a crawl",
            )),
        }
    }

    /// Finds the files, and reads none until [`Input::narrow`].
    pub(crate) fn open(path: &Path, out: &Path, notices: &mut Vec<String>) -> Result<Self, Error> {
        if let Some(location) = Bucket::location_of(path) {
            return Self::in_bucket(location.trim_end_matches('/'), notices);
        }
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
            return Ok(Self::Shards(vec![Shard::of_file(path, name)?]));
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
        let files = if Folder::at(folder).exists() {
            Vec::new()
        } else {
            shards_among(files_in(folder)?, notices)
        };
        if files.is_empty() {
            return Self::crawl(path);
        }
        let open = |file: &PathBuf| Shard::of_file(file, file.strip_prefix(folder).unwrap_or(file));
        files.iter().map(open).collect::<Result<_, _>>().map(Self::Shards)
    }

    /// An object, or the objects under a prefix, chosen as a folder's files are.
    fn in_bucket(location: &str, notices: &mut Vec<String>) -> Result<Self, Error> {
        let mut objects = Arc::new(Bucket::open(location)?).objects()?;
        let path = Path::new(location);
        if let [only] = &objects[..]
            && only.name().is_empty()
        {
            let name = Path::new(path.file_name().unwrap_or_default());
            let storage = Storage::Object(only.clone().into());
            return Ok(Self::Shards(vec![Shard::new(path, name, storage)]));
        }
        if objects.iter().any(|object| Path::new(object.name()).ends_with("settings.jsonl")) {
            return Err(Error::in_file(
                path,
                "it holds the output of adab, which must be on disk to be rechecked",
            ));
        }
        let has_data = objects.iter().any(|object| Path::new(object.name()).starts_with(DATA));
        let folder = if has_data { DATA } else { "" };
        objects.retain(|object| Path::new(object.name()).starts_with(folder));
        let names = objects.iter().map(|object| object.name().into()).collect();
        let names: foldhash::HashSet<PathBuf> = shards_among(names, notices).into_iter().collect();
        if names.is_empty() {
            return Err(Error::in_file(path, "it holds no Parquet, JSON Lines, CSV or WARC file"));
        }
        objects.retain(|object| names.contains(Path::new(object.name())));
        let shard = |object: Object| {
            let name = PathBuf::from(object.name());
            let storage = Storage::Object(object.into());
            Shard::new(&path.join(&name), name.strip_prefix(folder).unwrap_or(&name), storage)
        };
        Ok(Self::Shards(objects.into_iter().map(shard).collect()))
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

fn shards_among(files: Vec<PathBuf>, notices: &mut Vec<String>) -> Vec<PathBuf> {
    let endings =
        ENDINGS.into_iter().find(|endings| files.iter().any(|file| has_ending(file, endings)));
    let Some(endings) = endings else { return Vec::new() };
    let (shards, others): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| has_ending(file, endings));
    notices.extend(passed_over(&others, "of other kinds"));
    shards
}

fn stamp(path: &Path) -> io::Result<(u64, Option<SystemTime>)> {
    fs::metadata(path).map(|file| (file.len(), file.modified().ok()))
}

impl Shard {
    fn new(path: &Path, name: &Path, storage: Storage) -> Self {
        Self {
            path: path.to_owned(),
            name: Path::new(DATA).join(name),
            source: name.to_string_lossy().into_owned(),
            packing: None,
            storage,
        }
    }

    fn of_file(path: &Path, name: &Path) -> Result<Self, Error> {
        let stamp = stamp(path).map_err(|cause| Error::in_file(path, cause))?;
        Ok(Self::new(path, name, Storage::File(stamp)))
    }

    fn examined(self) -> Result<Self, Error> {
        let by_name = has_ending(&self.path, &[".warc", ".arc"]).then_some(Packing::Records);
        let packing = self
            .read_whole(|| Packing::of(&self).map_err(|cause| Error::in_file(&self.path, cause)))?;
        Ok(Self { packing: packing.or(by_name), ..self })
    }

    /// Its bytes, from the start.
    pub(crate) fn open(&self) -> io::Result<Box<dyn Seekable>> {
        Ok(match &self.storage {
            Storage::File(_) => Box::new(File::open(&self.path)?),
            Storage::Object(object) => object.clone(),
        })
    }

    pub(crate) fn on_disk(&self, scratch: &Path) -> io::Result<OnDisk> {
        if matches!(self.storage, Storage::File(_)) {
            return Ok(OnDisk { path: self.path.clone(), _copy: None });
        }
        let folder = TempDir::new_in(scratch)?;
        let path = folder.path().join(self.path.file_name().unwrap_or_default());
        io::copy(&mut self.open()?, &mut File::create(&path)?)?;
        Ok(OnDisk { path, _copy: Some(folder) })
    }

    /// Runs a pass over it, and fails if that did not see the whole of what was found at the start. Rows are kept by
    /// their number, which means nothing in a file that has changed, and a lost connection is no damaged record.
    pub(crate) fn read_whole<T>(
        &self,
        pass: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = pass();
        match &self.storage {
            Storage::File(first) if stamp(&self.path).ok() != Some(*first) => {
                Err(Error::in_file(&self.path, "it changed during the recheck; run it again"))
            }
            Storage::Object(object) if let Some(cause) = object.failure() => {
                Err(Error::Work(format!("{}: {cause}", self.path.display())))
            }
            _ => result,
        }
    }
}
