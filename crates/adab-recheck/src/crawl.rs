//! An adab crawl. The output folder becomes a crawl of the kept pages, which `release` and `index` can read.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use adab_crawl::Client;
use adab_folder::{Entry, Line, Output, Place};
use adab_policy::{Decision, Rule, Source, parse_url};
use adab_warc::{Reader, WarcError};
use jiff::Timestamp;

use crate::Error;
use crate::output::{Drafts, earlier_files};
use crate::recheck::Gathered;
use crate::row::{Past, key_of};

/// Tells the copies from the output folder's own archive, which holds today's rules.
const PREFIX: &str = "kept-";

/// The pages and files whose content the crawl holds.
fn rows(crawl: &Output) -> Result<impl Iterator<Item = Result<Entry, Error>>, Error> {
    let has_content = |Entry { line, .. }: &Entry| {
        line.is_record()
            && line.decision == Decision::Fetch
            && (line.warc.is_some() || line.file.is_some())
    };
    let standing = crawl.standing().map_err(Error::input)?;
    Ok(standing
        .map(|entry| entry.map_err(Error::input))
        .filter(move |entry| entry.as_ref().map_or(true, has_content)))
}

fn copy_name(file: &str) -> String {
    let name = Path::new(file).file_name().unwrap_or_default();
    format!("{PREFIX}{}", name.to_string_lossy())
}

pub(crate) fn read(crawl: &Output, gathered: &mut Gathered<'_>) -> Result<(), Error> {
    for entry in rows(crawl)? {
        let mut line = entry?.line;
        let mut signals = std::mem::take(&mut line.signals);
        signals.retain(|signal| signal.is_from_response() || signal.source == Source::Referrer);
        for place in [&mut line.warc, &mut line.rendered].into_iter().flatten() {
            place.file = copy_name(&place.file);
        }
        let (url, fetched_at) =
            (line.url.clone(), line.fetched_at.or(line.sent_at).or(Some(line.time)));
        gathered.add(
            &url,
            Some(&Past { fetched_at, signals, limit: None, record: Some(line.into()) }),
        )?;
    }
    Ok(())
}

/// Logs the end of each record that an earlier run kept and that the crawl has since lost, as by a takedown.
pub(crate) async fn withdraw_missing(
    crawl: &Output,
    out: &Path,
    client: &Client,
) -> Result<(), Error> {
    let keys = rows(crawl)?.map(|entry| Ok(key_of(entry?.line.url)));
    let mut present = keys.collect::<Result<Vec<u64>, Error>>()?;
    present.sort_unstable();
    for entry in rows(&Output::open([out])?)? {
        let earlier = entry?.line;
        if present.binary_search(&key_of(&earlier.url)).is_err() {
            let url = parse_url(&earlier.url).map_err(Error::work)?;
            let mut line =
                Line { kind: earlier.kind, fetched_at: earlier.fetched_at, ..client.line(&url) };
            line.refuse(if crawl.takedowns().covers(&url) {
                Rule::Takedown
            } else {
                Rule::Excluded
            });
            line.detail = Some("the crawl no longer holds it".to_owned());
            client.log(vec![line]).await?;
        }
    }
    Ok(())
}

/// Copies the kept rows' records and files. `keeps` answers for the rows in the order of [`read`].
pub(crate) fn copy(
    crawl: &Output,
    drafts: &mut Drafts<'_>,
    keeps: &mut dyn FnMut() -> bool,
) -> Result<(), Error> {
    let mut offsets = BTreeMap::<String, Vec<u64>>::new();
    for entry in rows(crawl)? {
        let Entry { folder, line, .. } = entry?;
        if !keeps() {
            continue;
        }
        for place in [line.warc, line.rendered].into_iter().flatten() {
            offsets.entry(place.file).or_default().push(place.offset);
        }
        if let Some(name) = line.file.map(PathBuf::from) {
            let from = crawl.folders()[folder].path().join(&name);
            // A log must not be able to point outside its folder.
            if !name.starts_with("files")
                || name.components().any(|part| part == Component::ParentDir)
            {
                return Err(Error::in_file(&from, "the log names it, but it is not under files/"));
            }
            from.metadata().map_err(|cause| Error::in_file(&from, cause))?;
            let to = drafts.path(name)?;
            fs::copy(&from, &to)
                .and_then(|_| File::open(&to)?.sync_all())
                .map_err(Error::writing(&to))?;
        }
    }
    for (file, mut offsets) in offsets {
        offsets.sort_unstable();
        let to = drafts.path(Path::new("warc").join(copy_name(&file)))?;
        let from = crawl.archive().path_of(&Place { file, offset: 0, length: 0 });
        let members = members(&from, &offsets)?;
        write_members(&from, &to, &members).map_err(Error::writing(&to))?;
    }
    Ok(())
}

/// The length of each record of a file, and whether it is wanted or is the request of one that is.
fn members(path: &Path, wanted: &[u64]) -> Result<Vec<(u64, bool)>, Error> {
    let unreadable = |cause: io::Error| Error::in_file(path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let mut end = file.metadata().map_err(unreadable)?.len();
    let reader =
        Reader::new(BufReader::new(file.take(end))).map_err(|cause| Error::in_file(path, cause))?;
    let (mut starts, mut kept_id) = (Vec::<(u64, bool)>::new(), None);
    for record in reader.block_limit(0) {
        let record = match record {
            // The crawl is still writing, or was killed.
            Err(WarcError::Cut(offset)) if wanted.last() < Some(&offset) => {
                end = offset;
                break;
            }
            record => record.map_err(|cause| Error::in_file(path, cause))?,
        };
        let is_wanted = wanted.binary_search(&record.offset).is_ok();
        let is_its_request = record.kind() == "request"
            && kept_id.is_some()
            && record.field("WARC-Concurrent-To") == kept_id.as_deref();
        kept_id = record.field("WARC-Record-ID").filter(|_| is_wanted).map(str::to_owned);
        starts.push((record.offset, is_wanted || is_its_request || record.kind() == "warcinfo"));
    }
    let is_missing =
        |offset: &&u64| starts.binary_search_by_key(*offset, |&(start, _)| start).is_err();
    if let Some(offset) = wanted.iter().find(is_missing) {
        return Err(Error::in_file(
            path,
            format!("the log names a record at byte {offset}, and there is none"),
        ));
    }
    let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([end]);
    Ok(starts.iter().zip(ends).map(|(&(start, is_kept), end)| (end - start, is_kept)).collect())
}

/// Blanks the other records as a takedown does, so that the places in the log hold in every later copy too.
fn write_members(from: &Path, to: &Path, members: &[(u64, bool)]) -> io::Result<()> {
    let mut input = BufReader::new(File::open(from)?);
    let mut out = BufWriter::with_capacity(256 << 10, File::create(to)?);
    let needed = members.iter().rposition(|&(_, is_kept)| is_kept).map_or(0, |last| last + 1);
    for &(length, is_kept) in &members[..needed] {
        if is_kept {
            io::copy(&mut input.by_ref().take(length), &mut out)?;
        } else {
            input.seek_relative(length as i64)?;
            let blank = adab_warc::erased(length as usize, Timestamp::now());
            out.write_all(
                &blank.ok_or_else(|| io::Error::other("a record is too short to blank"))?,
            )?;
        }
    }
    out.into_inner()?.sync_all()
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
