//! The lines of captures that wait for the last pass: for a kept one's place, or a refused one's fingerprints.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::mem::take;
use std::path::Path;

use adab_crawl::{Batch, Client};
use adab_folder::{Archive, Fingerprints, Folder, Line, Outcome, Output, Place};
use adab_policy::Purpose;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use parking_lot::Mutex;
use positioned_io::ReadAt;

use crate::Error;
use crate::logged::Logged;

const BATCH_BYTES: usize = 1 << 20;

pub(crate) struct Captures {
    lines: Mutex<BufWriter<File>>,
    /// For each row, an index into `files`, an offset and a length.
    places: Mutex<HashMap<u64, (usize, u64, u64)>>,
    files: Mutex<Vec<String>>,
    /// The rows whose fingerprints are wanted, each with the offset and length of their JSON in `fingerprints`.
    refused: Mutex<HashMap<u64, Option<(u64, usize)>>>,
    fingerprints: File,
}

impl Captures {
    pub(crate) fn new_in(folder: &Path) -> io::Result<Self> {
        let lines = BufWriter::with_capacity(256 << 10, tempfile::tempfile_in(folder)?).into();
        let (places, files, refused) = Default::default();
        Ok(Self { lines, places, files, refused, fingerprints: tempfile::tempfile_in(folder)? })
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
        let mut text = serde_json::to_vec(&(row, line))?;
        text.push(b'\n');
        self.lines.lock().write_all(&text)
    }

    /// Notes where the rows of one archive have been copied to.
    pub(crate) fn place(&self, places: Vec<(u64, Place)>) {
        let mut files = self.files.lock();
        files.extend(places.first().map(|(_, place)| place.file.clone()));
        let spans = places
            .into_iter()
            .map(|(row, place)| (row, (files.len() - 1, place.offset, place.length)));
        self.places.lock().extend(spans);
    }

    /// Logs the lines that the log lacks, and returns the names of the copies that they point to. Call it once.
    pub(crate) async fn log(&self, client: &Client, logged: &Logged) -> Result<Vec<String>, Error> {
        let failed = |cause: io::Error| {
            Error::Work(format!("the temporary list of captures cannot be read: {cause}"))
        };
        let (places, files) = (take(&mut *self.places.lock()), take(&mut *self.files.lock()));
        self.lines.lock().flush().map_err(failed)?;
        let mut lines = self.lines.lock().get_ref().try_clone().map_err(failed)?;
        lines.rewind().map_err(failed)?;
        let mut batch = Batch::default();
        for text in BufReader::with_capacity(256 << 10, lines).lines() {
            let parsed = text.and_then(|text| Ok(serde_json::from_str(&text)?));
            let (row, mut line): (u64, Line) = parsed.map_err(failed)?;
            if line.outcome == Outcome::NotModified {
                let &(file, offset, length) =
                    places.get(&row).ok_or_else(|| Error::work("a kept capture was not copied"))?;
                line.warc = Some(Place { file: files[file].clone(), offset, length });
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
        Ok(files)
    }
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
        if let Some(place) = record?.entry.line.warc {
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
