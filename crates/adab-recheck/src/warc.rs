//! Anyone's WARC: which records are rows, and which go with them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read};
use std::path::Path;

use adab_folder::Content;
use adab_policy::{Limit, Policy, parse_url, signals};
use adab_warc::coding::DecodeError;
use adab_warc::{Reader, Record, Response};
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use foldhash::{HashMap, HashSet};

use crate::Error;
use crate::recheck::Gathered;
use crate::row::{Past, key_of};

/// A record's id, and the fields by which it names others.
const IDS: [&str; 4] =
    ["WARC-Record-ID", "WARC-Concurrent-To", "WARC-Refers-To", "WARC-Segment-Origin-ID"];

/// What a record is to the recheck.
enum Role<'a> {
    /// A response or resource, which is a row.
    Capture(&'a str),
    /// A request, a revisit, or what was derived from a capture of this URL.
    Companion(&'a str),
    /// It is about the archive.
    General,
}

fn role(record: &Record) -> Role<'_> {
    let target = record.target().unwrap_or_default();
    // Browser-based crawlers file a page's text and screenshot under names such as `urn:text:https://…`.
    let page = target.strip_prefix("urn:").and_then(|name| name.split_once(':'));
    match (record.kind(), page) {
        (_, Some((_, url))) if url.starts_with("http") => Role::Companion(url),
        // Heritrix records its look-ups so, and Wget its arguments and log.
        _ if target.starts_with("dns:") || target.starts_with("metadata:") => Role::General,
        ("response" | "resource", _) => Role::Capture(target),
        ("warcinfo", _) => Role::General,
        ("metadata", _) if !target.starts_with("http") => Role::General,
        _ => Role::Companion(target),
    }
}

fn open(path: &Path) -> Result<BufReader<File>, Error> {
    let file = File::open(path).map_err(|cause| Error::in_file(path, cause))?;
    Ok(BufReader::with_capacity(256 << 10, file))
}

fn records(
    path: &Path,
    input: impl BufRead,
    block_limit: u64,
) -> Result<impl Iterator<Item = Result<Record, Error>>, Error> {
    let reader = Reader::new(input).map_err(|cause| Error::in_file(path, cause))?;
    Ok(reader
        .block_limit(block_limit)
        .map(|record| record.map_err(|cause| Error::in_file(path, cause))))
}

/// Gathers a row for each capture, and then one for each URL that has only companions, as in a WET file.
pub(crate) fn read(path: &Path, policy: &Policy, rows: &mut Gathered<'_>) -> Result<(), Error> {
    let block_limit = policy.limits.max_page_size.saturating_add(policy.limits.max_header_size);
    let (mut captured, mut alone) = (HashSet::default(), HashMap::default());
    for (index, record) in records(path, open(path)?, block_limit as u64)?.enumerate() {
        let record = record?;
        match role(&record) {
            Role::Capture(url) => {
                captured.insert(key_of(url));
                alone.remove(&key_of(url));
                match past(&record, url, policy) {
                    Ok(past) => rows.add(url, Some(&past))?,
                    Err(cause) => rows.add_unreadable(|| {
                        format!("{}: the record at byte {}: {cause}", path.display(), record.offset)
                    }),
                }
            }
            Role::Companion(url) if !captured.contains(&key_of(url)) => {
                let (_, _, known) = alone.entry(key_of(url)).or_insert_with(|| {
                    (index, url.to_owned(), Past { fetched_at: date(&record), ..Past::default() })
                });
                // A revisit holds the response's headers.
                if let (Some(response), Ok(url)) = (Response::parse(&record.block), parse_url(url))
                {
                    known.signals.extend(signals::in_headers(&response.headers, &url));
                }
            }
            Role::Companion(_) | Role::General => {}
        }
    }
    let mut alone: Vec<_> = alone.into_values().collect();
    alone.sort_unstable_by_key(|(index, ..)| *index);
    alone.iter().try_for_each(|(_, url, past)| rows.add(url, Some(past)))
}

fn date(record: &Record) -> Option<jiff::Timestamp> {
    record.field("WARC-Date")?.parse().ok()
}

/// A capture's stored signals. One whose body cannot be read may hide a refusal, so that is an error.
fn past(record: &Record, url: &str, policy: &Policy) -> Result<Past, String> {
    let url = parse_url(url).map_err(|cause| cause.to_string())?;
    if record.field("WARC-Segment-Number").is_some() {
        return Err("it is continued in other records, which are not read".to_owned());
    }
    let content = if (record.block.len() as u64) < record.length {
        Err(Limit::PageSize)
    } else if record.kind() == "response" {
        let response = Response::parse(&record.block).ok_or("it holds no HTTP response")?;
        match response.body(policy.limits.max_page_size) {
            Ok(body) => Ok(Content { headers: response.headers, body }),
            Err(DecodeError::TooLarge) => Err(Limit::PageSize),
            Err(broken) => return Err(broken.to_string()),
        }
    } else {
        Ok(Content::of(record)?)
    };
    let signals = content
        .and_then(|content| signals::in_response(&content.headers, &content.body, &url, policy));
    Ok(Past { fetched_at: date(record), ..Past::of(signals) })
}

/// What is remembered of a record while its fate is open.
struct Seen {
    offset: u64,
    /// Known at once for a capture.
    kept: Option<bool>,
    url: Option<u64>,
    /// Its own id and those that it names.
    ids: Box<[u64]>,
}

/// Copies the kept rows and their companions byte for byte. `keeps` answers for the rows in the order of [`read`].
pub(crate) fn copy(path: &Path, to: &Path, keeps: &mut dyn FnMut() -> bool) -> Result<(), Error> {
    let mut seen = Vec::new();
    for record in records(path, open(path)?, 0)? {
        let record = record?;
        let (kept, url) = match role(&record) {
            Role::Capture(url) => (Some(keeps()), Some(key_of(url))),
            Role::Companion(url) => (None, Some(key_of(url))),
            Role::General => (None, None),
        };
        let ids = (record.head.lines().filter_map(|line| line.split_once(':')))
            .filter(|(name, _)| IDS.iter().any(|id| name.eq_ignore_ascii_case(id)))
            .map(|(_, id)| key_of(id.trim()));
        seen.push(Seen { offset: record.offset, kept, url, ids: ids.collect() });
    }
    let fates = fates(&seen, keeps);
    let mut offsets: Vec<u64> = seen.iter().map(|record| record.offset).collect();

    // Records that share a gzip member cannot be copied apart, so each is compressed anew.
    let shares_members = offsets.windows(2).any(|pair| pair[0] == pair[1]);
    let mut input: Box<dyn Read> = Box::new(open(path)?);
    if shares_members {
        let inflated = || Ok::<_, Error>(BufReader::new(MultiGzDecoder::new(open(path)?)));
        let plain = records(path, inflated()?, 0)?.map(|record| Ok(record?.offset));
        (offsets, input) = (plain.collect::<Result<_, Error>>()?, Box::new(inflated()?));
    }
    let mut write = || -> io::Result<()> {
        let mut out = BufWriter::with_capacity(256 << 10, File::create(to)?);
        io::copy(&mut input.by_ref().take(offsets.first().copied().unwrap_or(0)), &mut io::sink())?;
        for (index, (start, is_kept)) in offsets.iter().zip(&fates).enumerate() {
            let mut record =
                input.by_ref().take(offsets.get(index + 1).unwrap_or(&u64::MAX) - start);
            if !is_kept {
                io::copy(&mut record, &mut io::sink())?;
            } else if shares_members {
                let mut member = GzEncoder::new(&mut out, Compression::fast());
                io::copy(&mut record, &mut member)?;
                member.finish()?;
            } else {
                io::copy(&mut record, &mut out)?;
            }
        }
        out.into_inner()?.sync_all()
    };
    write().map_err(Error::writing(to))
}

/// A companion goes with the captures of its URL that it is linked to, and failing those with all of its URL's.
/// A link to any dropped capture drops it.
fn fates(seen: &[Seen], keeps: &mut dyn FnMut() -> bool) -> Vec<bool> {
    let (mut dropped_ids, mut kept_ids) = (HashSet::default(), HashSet::default());
    let mut by_url = HashMap::default();
    for record in seen {
        let (Some(kept), Some(url)) = (record.kept, record.url) else { continue };
        *by_url.entry(url).or_insert(true) &= kept;
        if kept {
            kept_ids.extend(record.ids.iter().map(|&id| key_of((id, url))));
        } else {
            dropped_ids.extend(record.ids.iter().copied());
        }
    }
    let mut of_companion = |record: &Seen| {
        let is_allowed = record.url.is_none_or(|url| {
            *by_url.entry(url).or_insert_with(&mut *keeps)
                || record.ids.iter().any(|&id| kept_ids.contains(&key_of((id, url))))
        });
        is_allowed && !record.ids.iter().any(|id| dropped_ids.contains(id))
    };
    seen.iter().map(|record| record.kept.unwrap_or_else(|| of_companion(record))).collect()
}
