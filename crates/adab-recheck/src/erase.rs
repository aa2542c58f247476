//! Takes what is taken down out of a recheck's `data/`, and out of the records that go with its captures (U12).

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use adab_folder::{Folder, Line, Output, Takedowns};
use adab_policy::parse_url;
use adab_warc::{Reader, Record};
use foldhash::HashSet;
use jiff::Timestamp;
use serde::Deserialize;

use crate::Error;
use crate::output::{self, DATA, REPORT};

/// What a takedown did to the files that rechecks wrote for their users.
#[derive(Debug, Default)]
pub struct ErasedData {
    /// The records and rows that it erased.
    pub count: u64,
    /// Why each file that may still hold some could not be changed.
    pub failures: Vec<Error>,
}

#[derive(Deserialize)]
struct Report {
    url_column: Option<String>,
}

/// What is erased.
struct Gone<'a> {
    takedowns: &'a Takedowns,
    /// The captures of listings and copies that held the text, by URL and second.
    copies: HashSet<(String, Option<i64>)>,
}

/// Erases from the rechecks among an output's folders. Call it once the takedown has erased their captures.
pub fn erase_from_data(output: &Output) -> Result<ErasedData, Error> {
    let mut erased = ErasedData::default();
    let mut rechecks = output.folders().to_vec();
    rechecks.retain(|folder| folder.path().join(REPORT).is_file());
    if rechecks.is_empty() || output.takedowns().is_empty() {
        return Ok(erased);
    }
    let gone = Gone::from(output)?;
    for folder in rechecks {
        let report = fs::read(folder.path().join(REPORT)).unwrap_or_default();
        let column = serde_json::from_slice(&report).ok().and_then(|it: Report| it.url_column);
        let data = output::earlier_files(folder.path(), DATA, &[]).into_iter();
        let in_data = data.map(|path| gone.erase_in_data(&path, column.as_deref()));
        // A capture's text or links may be in records of their own, to which no line points.
        let is_companion = |record: &Record| !matches!(record.kind(), "response" | "resource");
        let captures = captures_in(&folder)?.into_iter();
        for result in in_data.chain(captures.map(|path| gone.erase_records(&path, is_companion))) {
            match result {
                Ok(count) => erased.count += count,
                Err(error) => erased.failures.push(error),
            }
        }
    }
    Ok(erased)
}

fn captures_in(folder: &Folder) -> Result<Vec<PathBuf>, Error> {
    let mut files = folder.warc_files()?;
    files.retain(|path| {
        path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(Line::CAPTURES_PREFIX))
    });
    Ok(files)
}

fn records_in(path: &Path) -> Result<Reader<BufReader<File>>, Error> {
    let file = File::open(path).map_err(|cause| Error::in_file(path, cause))?;
    let reader = Reader::new(BufReader::with_capacity(1 << 18, file));
    Ok(reader.map_err(|cause| Error::in_file(path, cause))?.block_limit(0))
}

impl<'a> Gone<'a> {
    fn from(output: &'a Output) -> Result<Self, Error> {
        let (takedowns, mut copies) = (output.takedowns(), HashSet::default());
        for entry in output.lines()? {
            let line = entry?.line;
            if line.warc.as_ref().is_some_and(|place| takedowns.covers_record(place)) {
                copies.insert((line.url, line.fetched_at.map(Timestamp::as_second)));
            }
        }
        Ok(Self { takedowns, copies })
    }

    fn covers(&self, record: &Record) -> bool {
        let Some(url) = record.target().and_then(|target| parse_url(target).ok()) else {
            return false;
        };
        let date = record.field("WARC-Date").and_then(|date| date.parse().ok());
        self.takedowns.covers(&url)
            || self.copies.contains(&(url.into(), date.map(Timestamp::as_second)))
    }

    fn erase_in_data(&self, path: &Path, column: Option<&str>) -> Result<u64, Error> {
        let is_hidden = path.file_name().is_some_and(|it| it.to_string_lossy().starts_with('.'));
        if is_hidden || path.metadata().is_ok_and(|file| file.len() == 0) {
            Ok(0)
        } else if records_in(path).is_ok_and(|mut records| matches!(records.next(), Some(Ok(_)))) {
            self.erase_records(path, |_| true)
        } else {
            self.erase_rows(path, column)
        }
    }

    fn erase_records(&self, path: &Path, may_go: impl Fn(&Record) -> bool) -> Result<u64, Error> {
        let failed = Error::writing(path);
        let size = path.metadata().map_err(failed)?.len();
        let mut spans: Vec<Range<u64>> = Vec::new();
        for record in records_in(path)? {
            let record = record.map_err(|cause| Error::in_file(path, cause))?;
            if let Some(last) = spans.last_mut() {
                last.end = last.end.min(record.offset);
            }
            if may_go(&record) && self.covers(&record) {
                spans.push(record.offset..size);
            }
        }
        if !spans.is_empty() {
            remove_spans(path, &spans).map_err(failed)?;
        }
        Ok(spans.len() as u64)
    }

    fn erase_rows(&self, path: &Path, column: Option<&str>) -> Result<u64, Error> {
        let mut are_gone = Vec::new();
        for cell in adab_table::read_urls(path, column).map_err(Error::work)? {
            are_gone.push(match cell {
                Ok(cell) => parse_url(&cell.text).is_ok_and(|url| self.takedowns.covers(&url)),
                Err(fault) if fault.is_bad_line() => false,
                Err(fault) => return Err(Error::work(fault)),
            });
        }
        let count = are_gone.iter().filter(|&&is_gone| is_gone).count() as u64;
        if count == 0 {
            return Ok(0);
        }
        let failed = Error::writing(path);
        // The file's name tells its format, so the draft has the same one.
        let drafts = tempfile::tempdir_in(path.parent().unwrap_or(path)).map_err(failed)?;
        let draft = drafts.path().join(path.file_name().unwrap_or_default());
        let mut are_gone = are_gone.into_iter();
        adab_table::filter_rows(path, &draft, column, || are_gone.next() == Some(false))
            .map_err(Error::work)?;
        fs::rename(&draft, path).map_err(failed)?;
        Ok(count)
    }
}

/// A gzipped file may be one that the log points into, so its records stay at their offsets.
fn remove_spans(path: &Path, spans: &[Range<u64>]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    let mut start = [0; 2];
    file.read_exact(&mut start)?;
    if start == [0x1f, 0x8b] {
        for span in spans {
            // A record that is too short for a filler has no room for a passage either.
            if let Some(filler) =
                adab_warc::erased((span.end - span.start) as usize, Timestamp::now())
            {
                file.seek(SeekFrom::Start(span.start))?;
                file.write_all(&filler)?;
            }
        }
        return file.sync_data();
    }
    file.rewind()?;
    adab_io::replace_file(path, |out| {
        let mut copied = 0;
        for span in spans {
            io::copy(&mut (&file).take(span.start - copied), out)?;
            copied = (&file).seek(SeekFrom::Start(span.end))?;
        }
        io::copy(&mut &file, out).map(drop)
    })
}
