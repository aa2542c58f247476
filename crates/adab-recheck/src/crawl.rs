//! An adab crawl. The output folder becomes a crawl of the kept pages, which `release` and `index` can read.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use adab_crawl::Client;
use adab_folder::{Line, Output, Place, Record, Usable, Withheld};
use adab_policy::{Decision, Purpose, Rule, Source};
use adab_warc::{Draft, Packing, Reader, WarcError};
use jiff::Timestamp;

use crate::Error;
use crate::output::{Drafts, earlier_files};
use crate::recheck::Gathered;
use crate::row::{KeptRows, Past, key_of};

/// Tells the copies from the output folder's own archive, which holds today's rules.
const PREFIX: &str = "kept-";

/// The pages and files whose content the crawl holds.
pub(crate) fn rows(
    crawl: &Usable<'_>,
) -> Result<impl Iterator<Item = Result<Record, Error>>, Error> {
    let has_content = |record: &Record| {
        let line = &record.entry.line;
        line.decision == Decision::Fetch
            && (line.warc.is_some() || line.file.is_some())
            && !matches!(record.verdict, Err(Withheld::Replaced | Withheld::Blocked))
    };
    let records = crawl.records().map_err(Error::input)?;
    Ok(records
        .map(|record| record.map_err(Error::input))
        .filter(move |record| record.as_ref().map_or(true, has_content)))
}

/// Judges a crawl as a release would. The output keeps no record of what was refused or taken down, so a release
/// of it could not tell their copies.
pub(crate) fn judged(crawl: &Output, now: Timestamp) -> Result<Usable<'_>, Error> {
    crawl.usable(Purpose::Train, now).map_err(Error::input)
}

fn copy_name(file: &str) -> String {
    let name = Path::new(file).file_name().unwrap_or_default();
    format!("{PREFIX}{}", name.to_string_lossy())
}

pub(crate) fn read(crawl: &Usable<'_>, gathered: &mut Gathered<'_>) -> Result<(), Error> {
    for record in rows(crawl)? {
        let record = record?;
        let is_copy =
            matches!(record.verdict, Err(Withheld::CopyOfRefused | Withheld::CopyOfTakenDown));
        let mut line = record.entry.line;
        let mut signals = std::mem::take(&mut line.signals);
        signals.retain(|signal| signal.is_from_response() || signal.source == Source::Referrer);
        for place in [&mut line.warc, &mut line.rendered].into_iter().flatten() {
            place.file = copy_name(&place.file);
        }
        let (url, fetched_at) =
            (line.url.clone(), line.fetched_at.or(line.sent_at).or(Some(line.time)));
        gathered.add(
            &url,
            Some(&Past {
                fetched_at,
                signals,
                is_copy,
                record: Some(line.into()),
                ..Past::default()
            }),
        )?;
    }
    Ok(())
}

/// Logs the end of each record that an earlier run kept and whose content this run will not copy.
pub(crate) async fn withdraw_missing(
    crawl: &Usable<'_>,
    kept: &KeptRows,
    out: &Path,
    client: &Client,
) -> Result<(), Error> {
    let mut present = Vec::new();
    for (row, record) in (0..).zip(rows(crawl)?) {
        if kept.contains(row) {
            present.push(key_of(record?.entry.line.url));
        }
    }
    present.sort_unstable();
    let output = Output::open([out])?;
    for record in rows(&judged(&output, crawl.date())?)? {
        let Record { entry, url, .. } = record?;
        let earlier = entry.line;
        if present.binary_search(&key_of(&earlier.url)).is_err() {
            let mut line =
                Line { kind: earlier.kind, fetched_at: earlier.fetched_at, ..client.line(&url) };
            line.refuse(if crawl.output().takedowns().covers(&url) {
                Rule::Takedown
            } else {
                Rule::Excluded
            });
            line.detail =
                Some("the crawl no longer holds it, or its host turned us away".to_owned());
            client.log(vec![line]).await?;
        }
    }
    Ok(())
}

/// Copies the kept rows' records and files. `keeps` answers for the rows in the order of [`read`].
pub(crate) fn copy(
    usable: &Usable<'_>,
    drafts: &mut Drafts<'_>,
    keeps: &mut dyn FnMut() -> bool,
) -> Result<(), Error> {
    let mut records = BTreeMap::<String, Vec<(u64, u64)>>::new();
    let crawl = usable.output();
    for record in rows(usable)? {
        let entry = record?.entry;
        if !keeps() {
            continue;
        }
        let download = crawl.download_of(&entry).map_err(Error::input)?;
        let line = entry.line;
        for place in [line.warc, line.rendered].into_iter().flatten() {
            records.entry(place.file).or_default().push((place.offset, place.length));
        }
        if let Some((from, name)) = download.zip(line.file.map(PathBuf::from)) {
            from.metadata().map_err(|cause| Error::in_file(&from, cause))?;
            let to = drafts.path(name)?;
            fs::copy(&from, &to)
                .and_then(|_| File::open(&to)?.sync_all())
                .map_err(Error::writing(&to))?;
        }
    }
    for (file, mut records) in records {
        records.sort_unstable();
        records.dedup();
        let to = drafts.path(Path::new("warc").join(copy_name(&file)))?;
        let from = crawl.archive().path_of(&Place::new(file, 0, 0));
        let info = warcinfo_length(&from, &records)?;
        write_records(&from, &to, [(0, info)].iter().chain(&records))
            .map_err(Error::writing(&to))?;
    }
    Ok(())
}

/// The length of the record that opens a file, if the file is long enough to hold these.
fn warcinfo_length(path: &Path, records: &[(u64, u64)]) -> Result<u64, Error> {
    let unreadable = |cause: io::Error| Error::in_file(path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if let Some((offset, _)) =
        records.iter().find(|(offset, length)| offset.saturating_add(*length) > size)
    {
        return Err(Error::in_file(path, WarcError::Cut(*offset)));
    }
    let first_two = Reader::new(BufReader::new(file))
        .and_then(|reader| reader.block_limit(0).take(2).collect::<Result<Vec<_>, _>>());
    match &first_two.map_err(|cause| Error::in_file(path, cause))?[..] {
        [info, next] if info.kind() == "warcinfo" => Ok(next.offset),
        _ => Ok(0),
    }
}

/// Each record keeps its offset, so the places in the log are known before the copy, and hold in every later one.
fn write_records<'a>(
    from: &Path,
    to: &Path,
    records: impl Iterator<Item = &'a (u64, u64)>,
) -> io::Result<()> {
    let mut input = File::open(from)?;
    let (mut out, mut end) = (BufWriter::with_capacity(256 << 10, File::create(to)?), 0);
    for &(offset, length) in records {
        pad(&mut out, offset.checked_sub(end).ok_or_else(misplaced)?)?;
        input.seek(SeekFrom::Start(offset))?;
        end = offset + io::copy(&mut Read::take(&input, length), &mut out)?;
    }
    out.into_inner()?.sync_all()
}

fn misplaced() -> io::Error {
    io::Error::other("the log's places do not fit the archive")
}

/// Fills a gap with empty `warcinfo` records, stretched by gzip comments. Some readers stop at a member with no record.
fn pad(out: &mut impl Write, mut gap: u64) -> io::Result<()> {
    const GZIP_HEAD: usize = 10;
    const HAS_COMMENT: u8 = 0x10;
    /// Some readers refuse a comment of 64 KiB.
    const USUAL: u64 = 30_000;
    while gap > 0 {
        let (length, mut member) = (if gap > 2 * USUAL { USUAL } else { gap }, Vec::new());
        let record = Draft::new("warcinfo", Timestamp::now());
        record.write("application/warc-fields", b"", b"", Packing::Deflate, &mut member);
        let blanks = (length as usize).checked_sub(member.len() + 1).ok_or_else(misplaced)?;
        member[3] |= HAS_COMMENT;
        member.splice(GZIP_HEAD..GZIP_HEAD, std::iter::repeat_n(b' ', blanks).chain([0]));
        out.write_all(&member)?;
        gap -= length;
    }
    Ok(())
}

/// Removes the copies that an earlier run made of what may no longer be used.
pub(crate) fn remove_stale(out: &Path, written: &[PathBuf]) -> Result<(), Error> {
    let mut stale = earlier_files(out, "warc", written);
    stale.retain(|path| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
    });
    stale.extend(earlier_files(out, "files", written));
    stale.iter().try_for_each(|path| fs::remove_file(path).map_err(Error::writing(path)))
}
