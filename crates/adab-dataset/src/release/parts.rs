//! Regroups the logs of a recheck's shards by site, into parts that each fit in memory.
//!
//! Which capture of a URL stands, and which text is cut from a page (U17), depend only on the lines of its own site.
//! So each part can be judged alone. The shards are read once, from start to end, and each page's refined text goes
//! along with its line.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use adab_folder::{Folder, Line, Output, site_of};
use adab_io::Sorter;
use adab_policy::fingerprint;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::Error;
use crate::error::At;

const REFINED_FILE: &str = "refined.warc.gz";

/// A line on its way to its part. The fields are in the order of the parts' logs.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Moved {
    part: u64,
    /// The latest time so far in its log, in microseconds, so that the log's own order always holds.
    time: i64,
    folder: usize,
    number: u64,
    line: String,
    /// The gzip member with its refined text, in base 64.
    refined: String,
}

/// A crawl, as one part or as several.
pub(super) struct Parts<'a> {
    whole: &'a Output,
    /// Where it is split, the folder of each part.
    folders: Vec<Folder>,
    _scratch: Option<TempDir>,
}

impl<'a> Parts<'a> {
    /// Splits shards whose logs together are longer than `part_bytes`. Other crawls stay whole, since their lines
    /// rest on those of documents, which may be another site's.
    pub(super) fn of(whole: &'a Output, part_bytes: u64, scratch: &Path) -> Result<Self, Error> {
        let lengths = (0..whole.folders().len()).map(|folder| Ok(whole.log(folder)?.length()));
        let count = lengths.sum::<Result<u64, Error>>()?.div_ceil(part_bytes.max(1));
        if count < 2 || !whole.folders().iter().all(is_shard) {
            return Ok(Self { whole, folders: Vec::new(), _scratch: None });
        }
        let scratch = TempDir::new_in(scratch).at(scratch)?;
        let lines = sort(whole, count, scratch.path())?.sorted();
        let folders = write(lines, scratch.path()).at(scratch.path())?;
        Ok(Self { whole, folders, _scratch: Some(scratch) })
    }

    pub(super) fn is_split(&self) -> bool {
        !self.folders.is_empty()
    }

    /// Opens each part in turn.
    pub(super) fn each(
        &self,
        mut read: impl FnMut(&Output) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if !self.is_split() {
            return read(self.whole);
        }
        self.folders.iter().try_for_each(|folder| read(&self.whole.with_log_of(folder.clone())?))
    }
}

/// Whether it is a recheck that took its answers from `--rules`, and so logged no document. Its runs must have had the
/// same exclusions, since a later one's are applied by the folder of each line.
fn is_shard(folder: &Folder) -> bool {
    #[derive(Deserialize)]
    struct Report {
        rules_from: Option<String>,
    }
    let report = fs::read(folder.path().join("recheck.json")).unwrap_or_default();
    let starts = folder.settings().unwrap_or_default();
    serde_json::from_slice(&report).is_ok_and(|report: Report| report.rules_from.is_some())
        && starts.iter().all(|start| start.bounds == starts[0].bounds)
}

fn sort(whole: &Output, parts: u64, scratch: &Path) -> Result<Sorter<Moved>, Error> {
    let (mut sorter, mut archive) = (Sorter::spilling_to(scratch.to_owned()), whole.archive());
    for folder in 0..whole.folders().len() {
        let (mut log, mut time) = (whole.log(folder)?, i64::MIN);
        while let Some(raw) = log.next_raw()? {
            let line: Line = raw.parse()?;
            time = time.max(line.time.as_microsecond());
            // Without it, the capture is read.
            let refined = line.refined.and_then(|place| archive.member(&place).ok());
            let moved = Moved {
                part: fingerprint(site_of(&line.host)) as u64 % parts,
                time,
                folder,
                number: raw.number,
                line: String::from_utf8_lossy(raw.bytes).into_owned(),
                refined: STANDARD_NO_PAD.encode(refined.unwrap_or_default()),
            };
            let bytes = moved.line.len() + moved.refined.len();
            sorter.add_sized(moved, bytes).at(scratch)?;
        }
    }
    Ok(sorter)
}

fn write(
    sorted: impl Iterator<Item = io::Result<Moved>>,
    scratch: &Path,
) -> io::Result<Vec<Folder>> {
    let (mut sorted, mut folders) = (sorted.peekable(), Vec::new());
    while let Some(first) = sorted.next().transpose()? {
        let (number, folder) = (first.part, Folder::at(scratch.join(first.part.to_string())));
        let mut part = PartWriter::create(&folder)?;
        part.add(&first)?;
        while let Some(moved) = sorted.next_if(|it| it.as_ref().is_ok_and(|it| it.part == number)) {
            part.add(&moved?)?;
        }
        part.log.flush()?;
        part.refined.flush()?;
        folders.push(folder);
    }
    Ok(folders)
}

struct PartWriter {
    log: BufWriter<File>,
    refined: BufWriter<File>,
    refined_length: u64,
}

impl PartWriter {
    fn create(folder: &Folder) -> io::Result<Self> {
        fs::create_dir_all(folder.warc_path())?;
        let create =
            |path: PathBuf| File::create(path).map(|it| BufWriter::with_capacity(64 << 10, it));
        let refined = create(folder.warc_path().join(REFINED_FILE))?;
        Ok(Self { log: create(folder.log_path())?, refined, refined_length: 0 })
    }

    fn add(&mut self, moved: &Moved) -> io::Result<()> {
        let mut line: Line = serde_json::from_str(&moved.line)?;
        let member = STANDARD_NO_PAD.decode(&moved.refined).map_err(io::Error::other)?;
        if let Some(place) = &mut line.refined {
            REFINED_FILE.clone_into(&mut place.file);
            place.offset = self.refined_length;
            place.length = member.len() as u64;
        }
        self.refined.write_all(&member)?;
        self.refined_length += member.len() as u64;
        serde_json::to_writer(&mut self.log, &line)?;
        self.log.write_all(b"\n")
    }
}
