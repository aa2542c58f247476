//! The lines of captures that wait for the last pass: for a kept one's place, or a refused one's fingerprints.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::mem::take;
use std::path::Path;

use adab_crawl::{Batch, Client};
use adab_folder::{Archive, Fingerprints, Folder, Line, Outcome, Output, Place};
use adab_io::Sorter;
use adab_policy::Purpose;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use parking_lot::Mutex;
use positioned_io::ReadAt;

use super::copy::Copied;
use crate::Error;
use crate::logged::Logged;

const BATCH_BYTES: usize = 1 << 20;

pub(crate) struct Captures {
    /// Each row and its line. They are logged in the archives' order, so that readers go through each file once.
    lines: Mutex<Sorter<(u64, String)>>,
    /// The files of captures, in the order of their rows.
    captures: Mutex<Vec<Copied>>,
    /// Those of refined pages.
    refined: Mutex<Vec<Copied>>,
    /// The rows whose fingerprints are wanted, each with the offset and length of their JSON in `fingerprints`.
    refused: Mutex<HashMap<u64, Option<(u64, usize)>>>,
    fingerprints: File,
}

impl Captures {
    pub(crate) fn new_in(folder: &Path) -> io::Result<Self> {
        let lines = Sorter::spilling_to(folder.to_owned()).into();
        let (captures, refined, refused) = Default::default();
        Ok(Self { lines, captures, refined, refused, fingerprints: tempfile::tempfile_in(folder)? })
    }

    pub(crate) fn want_fingerprints(&self, rows: impl IntoIterator<Item = u64>) {
        self.refused.lock().extend(rows.into_iter().map(|row| (row, None)));
    }

    pub(super) fn wants_fingerprints(&self, row: u64) -> bool {
        self.refused.lock().contains_key(&row)
    }

    pub(super) fn add_fingerprints(&self, row: u64, found: Option<Fingerprints>) -> io::Result<()> {
        let (mut refused, mut file) = (self.refused.lock(), &self.fingerprints);
        let json = serde_json::to_vec(&found)?;
        refused.insert(row, Some((file.stream_position()?, json.len())));
        file.write_all(&json)
    }

    /// Puts the fingerprints that were taken of a row in the place of the mark that they were omitted.
    fn fill_in_fingerprints(&self, row: u64, line: &mut Line) -> io::Result<()> {
        if let Some(&Some((offset, length))) = self.refused.lock().get(&row) {
            let mut json = vec![0; length];
            self.fingerprints.read_exact_at(offset, &mut json)?;
            line.fingerprints = serde_json::from_slice(&json)?;
        }
        Ok(())
    }

    pub(crate) fn hold(&self, row: u64, line: &Line) -> io::Result<()> {
        let text = serde_json::to_string(line)?;
        let bytes = text.capacity();
        self.lines.lock().add_sized((row, text), bytes)
    }

    /// Notes where the rows of one archive have been copied to.
    pub(crate) fn place(&self, copies: [Copied; 2]) {
        for (files, copy) in [&self.captures, &self.refined].into_iter().zip(copies) {
            if !copy.spans.is_empty() {
                files.lock().push(copy);
            }
        }
    }

    /// Logs the lines that the log lacks, and returns the names of the copies that they point to. Call it once.
    pub(crate) async fn log(&self, client: &Client, logged: &Logged) -> Result<Vec<String>, Error> {
        let failed = |cause: io::Error| {
            Error::Work(format!("the temporary list of captures cannot be read: {cause}"))
        };
        let (captures, refined) =
            (take(&mut *self.captures.lock()), take(&mut *self.refined.lock()));
        let lines = take(&mut *self.lines.lock());
        let mut batch = Batch::default();
        for held in lines.sorted() {
            let (row, text) = held.map_err(failed)?;
            let mut line: Line = serde_json::from_str(&text).map_err(|it| failed(it.into()))?;
            if line.outcome == Outcome::NotModified {
                let place = place_of(row, &captures);
                line.warc =
                    Some(place.ok_or_else(|| Error::work("a kept capture was not copied"))?);
                line.refined = place_of(row, &refined);
            } else {
                self.fill_in_fingerprints(row, &mut line).map_err(failed)?;
            }
            if !logged.claim(&line) {
                batch.push(&mut line);
            }
            if batch.size() >= BATCH_BYTES {
                client.log(take(&mut batch)).await?;
            }
        }
        if batch.size() > 0 {
            client.log(batch).await?;
        }
        Ok(captures.into_iter().chain(refined).map(|copy| copy.file).collect())
    }
}

fn place_of(row: u64, copies: &[Copied]) -> Option<Place> {
    let copy = copies[..copies.partition_point(|copy| copy.spans[0].row <= row)].last()?;
    let span = &copy.spans[copy.spans.binary_search_by_key(&row, |span| span.row).ok()?];
    Some(Place::new(copy.file.clone(), span.offset, span.length))
}

/// Removes the copies of earlier runs, except those that hold a page whose host could not be asked since, or a page
/// of another dataset in the same folder.
pub(crate) fn remove_unused(out: &Path, written: &[String], now: Timestamp) -> Result<(), Error> {
    let names = Folder::at(out)
        .warc_files()?
        .into_iter()
        .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
    let mut unused: HashSet<String> =
        names.filter(|name| name.starts_with(Line::CAPTURES_PREFIX)).collect();
    for name in written {
        unused.remove(name);
    }
    if unused.is_empty() {
        return Ok(());
    }
    let output = Output::open([out])?;
    for record in output.usable(Purpose::Train, now)?.records()? {
        let line = record?.entry.line;
        for place in line.warc.iter().chain(&line.refined) {
            unused.remove(&place.file);
        }
    }
    let mut paths = unused.iter().map(|name| Folder::at(out).warc_path().join(name));
    paths.try_for_each(|path| {
        // The log's earlier lines still point there.
        let mark = File::create(path.with_added_extension(Archive::REPLACED));
        mark.and_then(|_| fs::remove_file(&path)).map_err(Error::writing(&path))
    })
}
