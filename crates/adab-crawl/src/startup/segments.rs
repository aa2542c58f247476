//! Recovers a folder whose log is uploaded in segments, by gathering the part that its state may not know.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom};
use std::path::Path;

use adab_bucket::Bucket;
use adab_folder::{Checkpoint, Folder, FolderError};

use crate::Error;

/// Where a spool holds what was gathered, until the frontier has taken it up.
const GATHERED: &str = "gathered";

/// The lines that the frontier has yet to take up.
pub(crate) struct Backlog {
    /// A folder that holds them, and their records.
    pub(crate) source: Folder,
    /// The byte at which they start.
    pub(crate) from: u64,
}

impl Backlog {
    /// Frees the room of what was gathered. What is left over goes at the next start.
    pub(crate) fn discard(&self) {
        if self.source.settings().is_ok_and(|all| all.last().is_some_and(|last| last.uploaded)) {
            _ = fs::remove_dir_all(self.source.path());
        }
    }
}

/// Brings the checkpoint and the files into step. Returns a folder in which the lines that were taken up can be read.
pub(super) fn recover(
    checkpoint: &mut Checkpoint,
    folder: &Folder,
    location: Option<&str>,
    worker: &str,
) -> Result<Folder, Error> {
    let Some(location) = location else {
        checkpoint.recover(folder)?;
        return Ok(folder.clone());
    };
    let bucket = Bucket::open(location)?;
    let names = bucket.list()?;
    let own = names.iter().filter_map(|name| name.strip_prefix(worker)?.strip_prefix('/'));
    let uploads = Uploads { bucket: &bucket, worker, names: own.collect(), spool: folder };
    uploads.restore_seeds()?;
    let pending = [checkpoint.unread_from, checkpoint.unqueued_from].into_iter().flatten();
    let gathered = uploads.gather(pending.fold(checkpoint.synced.log, u64::min), checkpoint)?;

    checkpoint.written.segment = None;
    checkpoint.synced.segment = None;
    checkpoint.recover(&gathered)?;

    // The last segment goes on if it is still here. Otherwise the next one begins at the log's end.
    let end = &mut checkpoint.written;
    let last_uploaded = uploads.segments().map(|(start, _)| start).max();
    let local = folder.segments()?.into_iter().map(|(start, _)| start);
    let open = local.filter(|&start| start <= end.log && Some(start) > last_uploaded).max();
    end.segment = Some(open.unwrap_or(end.log));
    end.cut(folder)?;
    // S3 replaces an object without a word, so no name may be used twice.
    let numbers = uploads.names.iter().filter_map(|name| Folder::warc_number(Path::new(name)));
    let next_warc = numbers.max().map_or(0, |last| last + 1);
    if next_warc >= end.warcs {
        end.warcs = next_warc;
        end.warc.clear();
        end.warc_length = 0;
    }
    checkpoint.synced = end.clone();
    Ok(gathered)
}

/// One worker's objects, and its spool.
struct Uploads<'a> {
    bucket: &'a Bucket,
    worker: &'a str,
    names: BTreeSet<&'a str>,
    spool: &'a Folder,
}

impl Uploads<'_> {
    /// The worker's own segments, without those that a takedown added.
    fn segments(&self) -> impl Iterator<Item = (u64, &str)> {
        let all = self.names.iter().filter_map(|&name| Some((Folder::segment_start(name)?, name)));
        all.filter(|(start, name)| self.spool.segment_path(*start).ends_with(name))
    }

    /// Makes a folder with the log from this byte on, and the WARC files that it points into. The log's earlier part
    /// is a hole in the file, which takes no room.
    fn gather(&self, from: u64, checkpoint: &Checkpoint) -> Result<Folder, Error> {
        let gathered = Folder::at(self.spool.path().join(GATHERED));
        let failed = FolderError::io(gathered.path());
        _ = fs::remove_dir_all(gathered.path());
        fs::create_dir_all(gathered.warc_path()).map_err(failed)?;
        if self.spool.exists() {
            fs::copy(self.spool.settings_path(), gathered.settings_path()).map_err(failed)?;
        }

        let mut segments: BTreeMap<u64, Option<&str>> =
            self.segments().map(|(start, name)| (start, Some(name))).collect();
        let local = self.spool.segments()?.into_iter();
        // An empty segment may be as old as the state, and a later process's segment of that name in storage.
        for (start, _) in local.filter(|(_, path)| path.metadata().is_ok_and(|file| file.len() > 0))
        {
            segments.entry(start).or_default();
        }
        let mut log = File::create(gathered.log_path()).map_err(failed)?;
        let first = checkpoint.synced.segment.filter(|&start| start <= from);
        let first = first.or(segments.range(..=from).next_back().map(|(&start, _)| start));
        let mut length = first.unwrap_or(0);
        log.set_len(length).and_then(|()| log.seek(SeekFrom::End(0))).map_err(failed)?;
        for (&start, name) in segments.range(length..) {
            if start != length {
                let cause = format!(
                    "the segments before it end at byte {length}, so one is missing or edited"
                );
                return Err(FolderError::damaged(&self.spool.segment_path(start), cause).into());
            }
            match name {
                Some(name) => self.download(name, &mut log)?,
                None => {
                    let segment = File::open(self.spool.segment_path(start));
                    segment
                        .and_then(|mut segment| io::copy(&mut segment, &mut log))
                        .map_err(failed)?;
                }
            }
            length = log.stream_position().map_err(failed)?;
        }

        for path in self.spool.warc_files()? {
            let copy = gathered.warc_path().join(path.file_name().unwrap_or_default());
            fs::hard_link(&path, &copy)
                .or_else(|_| fs::copy(&path, &copy).map(drop))
                .map_err(failed)?;
        }
        let mut lines = gathered.log()?;
        lines.skip_to(from)?;
        let places = lines.flatten().flat_map(|line| line.warc.into_iter().chain(line.rendered));
        let mut wanted: BTreeSet<String> = places.map(|place| place.file).collect();
        wanted.insert(checkpoint.written.warc.clone());
        for name in wanted.iter().map(|file| format!("warc/{file}")) {
            let copy = gathered.path().join(&name);
            if self.names.contains(&*name) && !copy.exists() {
                self.download(&name, &mut File::create(copy).map_err(failed)?)?;
            }
        }
        Ok(gathered)
    }

    /// Gives a spool that is new or older the seeds that it lacks.
    fn restore_seeds(&self) -> Result<(), Error> {
        let folder = self.spool.path().join(Folder::SEEDS);
        for name in &self.names {
            let path = self.spool.path().join(name);
            if path.parent() == Some(&folder) && !path.exists() {
                let mut bytes = Vec::new();
                self.bucket.get(&format!("{}/{name}", self.worker), &mut bytes)?;
                fs::create_dir_all(&folder)
                    .and_then(|()| adab_io::replace_file(&path, |out| out.write_all(&bytes)))
                    .map_err(FolderError::io(&path))?;
            }
        }
        Ok(())
    }

    fn download(&self, name: &str, file: &mut File) -> Result<(), Error> {
        Ok(self.bucket.get(&format!("{}/{name}", self.worker), file)?)
    }
}
