//! A local copy of a crawl in storage, or of all but its archive, which every reader of folders can use.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use adab_folder::{Folder, Output};
use tempfile::TempDir;

use crate::{Bucket, BucketError, Object};

/// Lines that a takedown added follow the worker's last segment, under this ending. A worker that resumes writes
/// its own next segment at the same byte, and that one then counts.
const ADDED: &str = "added.jsonl";
/// The ending of a segment that is compressed, as a recheck's is.
const PACKED: &str = ".zst";

/// How much of a crawl is copied. Each includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The settings and takedowns.
    Takedowns,
    /// The logs too.
    Logs,
    /// The checkpoints and block lists too. The archive is [read in place](Mirror::attach).
    AllButArchive,
    /// The archive too, so that it can be changed.
    Everything,
}

/// The copy, in a temporary folder that goes with it.
pub struct Mirror {
    bucket: Arc<Bucket>,
    root: TempDir,
    /// The length of each file as it was copied, by its name in the location.
    copied: BTreeMap<String, u64>,
    segments: Vec<Segment>,
    /// The files of the archive that were not copied.
    in_place: Vec<Object>,
}

/// A log's segment as it was copied, so that one in which a takedown erases a title can be stored again.
struct Segment {
    name: String,
    log: PathBuf,
    bytes: Range<u64>,
    hash: u64,
}

impl Segment {
    fn read(&self) -> Result<Vec<u8>, BucketError> {
        let read = || {
            let (mut file, mut bytes) = (File::open(&self.log)?, Vec::new());
            file.seek(SeekFrom::Start(self.bytes.start))?;
            file.take(self.bytes.end - self.bytes.start).read_to_end(&mut bytes)?;
            Ok::<_, std::io::Error>(bytes)
        };
        read().map_err(BucketError::at(self.log.display()))
    }
}

fn hash_of(bytes: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes)
}

impl Mirror {
    /// Copies the crawl at an `s3://` location.
    pub fn of(bucket: Bucket, part: Part) -> Result<Self, BucketError> {
        let root = tempfile::Builder::new()
            .prefix("adab-s3-")
            .tempdir()
            .map_err(BucketError::at("the temporary folder"))?;
        let (bucket, blocks) = (Arc::new(bucket), Arc::default());
        let (copied, segments, in_place) = Default::default();
        let mut mirror = Self { bucket, root, copied, segments, in_place };
        let mut segments = Vec::new();
        for object in mirror.bucket.objects_under()? {
            let name = object.name().to_owned();
            let Some((worker, file)) =
                name.split_once('/').filter(|(worker, _)| !worker.starts_with('.'))
            else {
                continue;
            };
            let is_warc = file
                .strip_prefix("warc/")
                .is_some_and(|warc| warc.ends_with(".warc.gz") && !warc.contains('/'));
            let is_checkpoint = file
                .split_once('/')
                .is_some_and(|(folder, name)| folder == Folder::CHECKPOINTS && !name.contains('/'));
            if let Some(start) = Folder::segment_start(file.trim_end_matches(PACKED))
                && part >= Part::Logs
            {
                segments.push((
                    format!("{worker}/signals.jsonl"),
                    start,
                    file.ends_with(ADDED),
                    name,
                ));
            } else if matches!(file, "settings.jsonl" | "takedowns.jsonl" | "recheck.json")
                || ((is_checkpoint || file == Folder::BLOCKLIST) && part >= Part::AllButArchive)
                || (is_warc && part == Part::Everything)
            {
                mirror.append(&name, &name)?;
            } else if is_warc && part == Part::AllButArchive {
                mirror.in_place.push(object.sharing(&blocks));
            }
        }
        segments.sort();
        // A shard's log that nothing was added to is read as it is, at a sixth of its size.
        let only_ones = segments.chunk_by(|a, b| a.0 == b.0).filter(|of_log| of_log.len() == 1);
        let only_ones: BTreeSet<String> = only_ones.map(|of_log| of_log[0].0.clone()).collect();
        for (log, start, is_added, name) in segments {
            let length = mirror.copied.get(&log).copied().unwrap_or(0);
            let stays_packed = part < Part::Everything && name.ends_with(PACKED);
            if start == 0 && stays_packed && only_ones.contains(&log) {
                mirror.append(&name, &format!("{log}{PACKED}"))?;
            } else if start == length {
                mirror.append(&name, &log)?;
                if part == Part::Everything {
                    let bytes = start..mirror.copied[&log];
                    let mut segment =
                        Segment { name, log: mirror.path().join(log), bytes, hash: 0 };
                    segment.hash = hash_of(&segment.read()?);
                    mirror.segments.push(segment);
                }
            } else if !is_added {
                let place = format!("{}/{name}", mirror.bucket.location());
                return Err(BucketError::at(place)(format!(
                    "the log's segments before it end at byte {length}, so one is missing or edited"
                )));
            }
        }
        Ok(mirror)
    }

    /// The folder that holds each worker's folder.
    pub fn path(&self) -> &Path {
        self.root.path()
    }

    /// Lets a crawl that was opened at [`Mirror::path`] read the files that were not copied.
    pub fn attach(&self, output: &mut Output) {
        for object in &self.in_place {
            output.add_remote(self.path().join(object.name()), Arc::new(object.clone()));
        }
    }

    /// Whether the location holds no crawl.
    pub fn is_empty(&self) -> bool {
        self.copied.is_empty()
    }

    /// The workers' folders.
    pub fn folders(&self) -> Vec<Folder> {
        let workers = self.copied.keys().filter_map(|name| name.strip_suffix("/settings.jsonl"));
        workers.map(|worker| Folder::at(self.path().join(worker))).collect()
    }

    fn append(&mut self, object: &str, name: &str) -> Result<(), BucketError> {
        let path = self.path().join(name);
        let failed = BucketError::at(path.display());
        fs::create_dir_all(path.parent().unwrap_or(&path)).map_err(&failed)?;
        let mut file = File::options().append(true).create(true).open(&path).map_err(&failed)?;
        if object.ends_with(PACKED) && !name.ends_with(PACKED) {
            let mut text = zstd::stream::write::Decoder::new(&file).map_err(&failed)?;
            self.bucket.get(object, &mut text)?;
            text.flush().map_err(&failed)?;
        } else {
            self.bucket.get(object, &mut file)?;
        }
        // Any later write then shows, however coarse the file system's clock is.
        file.set_modified(SystemTime::UNIX_EPOCH).map_err(&failed)?;
        let length = file.metadata().map_err(&failed)?.len();
        self.copied.insert(name.to_owned(), length);
        Ok(())
    }

    /// Stores what a takedown changed in the copy: first the intent, then the erased records, lines and titles.
    pub fn store_changes(&self) -> Result<(), BucketError> {
        let is_changed = |path: &PathBuf| {
            path.metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|time| time != SystemTime::UNIX_EPOCH)
        };
        let name_of = |path: &Path| {
            path.strip_prefix(self.path()).unwrap_or(path).to_string_lossy().into_owned()
        };
        self.check_takedowns(|name| self.copied.get(name).copied().unwrap_or(0))?;
        for folder in self.folders() {
            let warcs = folder.warc_files().map_err(BucketError::at(folder.path().display()))?;
            for path in [folder.takedowns_path()].into_iter().chain(warcs).filter(is_changed) {
                self.bucket.put_file(&name_of(&path), &path)?;
            }
            let log = folder.log_path();
            let start = self.copied.get(&name_of(&log)).copied().unwrap_or(0);
            if log.metadata().is_ok_and(|file| file.len() > start) {
                let added = File::open(&log)
                    .and_then(|mut file| file.seek(SeekFrom::Start(start)).map(|_| file));
                let name = name_of(&folder.segment_path(start).with_extension(ADDED));
                self.bucket.put(&name, added.map_err(BucketError::at(log.display()))?)?;
            }
        }
        for segment in &self.segments {
            let bytes = segment.read()?;
            if hash_of(&bytes) != segment.hash {
                let copy = self.path().join(&segment.name);
                let stored = match segment.name.ends_with(PACKED) {
                    true => zstd::encode_all(&bytes[..], zstd::DEFAULT_COMPRESSION_LEVEL),
                    false => Ok(bytes),
                };
                stored
                    .and_then(|bytes| fs::write(&copy, bytes))
                    .map_err(BucketError::at(copy.display()))?;
                self.bucket.put_file(&segment.name, &copy)?;
                fs::remove_file(&copy).map_err(BucketError::at(copy.display()))?;
            }
        }
        self.check_takedowns(|_| u64::MAX)
    }

    /// Fails unless each stored list of takedowns is so many bytes of the copy's. The last upload of an object wins,
    /// so two takedowns at once would undo each other's work.
    fn check_takedowns(&self, length_of: impl Fn(&str) -> u64) -> Result<(), BucketError> {
        let names = self.bucket.list()?;
        let is_list = |name: &&String| {
            name.strip_suffix("/takedowns.jsonl")
                .is_some_and(|worker| self.copied.contains_key(&format!("{worker}/settings.jsonl")))
        };
        for name in names.iter().filter(is_list) {
            let (mut stored, mut own) = (Vec::new(), Vec::new());
            self.bucket.get(name, &mut stored)?;
            // A list that cannot be read here differs from the stored one.
            _ = File::open(self.path().join(name))
                .and_then(|file| file.take(length_of(name)).read_to_end(&mut own));
            if stored != own {
                return Err(BucketError::at(self.bucket.location())(
                    "another takedown ran at the same time; run this one again once that has ended",
                ));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bucket::tests::{listing, object, scripted};

    #[test]
    fn u12_a_takedown_does_not_overwrite_one_that_was_stored_meanwhile() {
        let (bucket, site) = scripted();
        site.on("*", listing(&["w/settings.jsonl", "w/takedowns.jsonl"], ""));
        site.on("/b/june/w/settings.jsonl", object("{}\n"));
        site.in_turn("/b/june/w/takedowns.jsonl", [object("old\n"), object("old\ntheirs\n")]);
        let mirror = Mirror::of(bucket, Part::Everything).unwrap();
        fs::write(mirror.path().join("w/takedowns.jsonl"), "old\nours\n").unwrap();

        assert!(mirror.store_changes().unwrap_err().to_string().contains("another takedown"));
        assert!(site.requests().iter().all(|request| request.method == "GET"));
    }
}
