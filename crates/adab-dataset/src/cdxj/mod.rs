//! A CDXJ index of the archive, which pywb and other replay tools read.

mod key;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;

use adab_folder::{Archive, Folder, Line, Outcome, Output, Place, Removal, Takedowns};
use adab_io::{Sorter, replace_file};
use adab_policy::fingerprint;
use foldhash::HashSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Error;
use crate::error::{At, if_present};

/// The index of one worker's folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ReplayIndex {
    /// The index.
    pub path: PathBuf,
    /// The folder of the WARC files that it points into.
    pub archive: PathBuf,
    /// How many captures it lists.
    pub captures: u64,
}

/// The JSON block of a line. Its numbers are strings, as pywb writes them.
#[derive(Serialize)]
struct Capture<'a> {
    url: &'a str,
    mime: &'a str,
    status: String,
    digest: Option<&'a str>,
    length: String,
    offset: String,
    filename: &'a str,
}

fn path_in(folder: &Folder) -> PathBuf {
    folder.path().join("indexes").join("index.cdxj")
}

/// Writes `indexes/index.cdxj` in each of the crawl's folders: every version of every page that has not opted
/// out since or been taken down.
pub fn write_cdxj(output: &Output) -> Result<Vec<ReplayIndex>, Error> {
    let mut archive = output.archive();
    let refused = refused_urls(output)?;
    let mut indexes = Vec::new();
    for (number, folder) in output.folders().iter().enumerate() {
        let (path, mut captures) = (path_in(folder), 0);
        let mut sorter = Sorter::spilling_to(folder.path().to_owned());
        for line in output.log(number)? {
            let line = line?;
            if let (Outcome::Stored, Some(place)) = (line.outcome, &line.warc)
                && !refused.contains(&fingerprint(&line.url))
                && let Some(entry) = entry(&line, place, output, &mut archive)?
            {
                sorter.add([entry]).at(&path)?;
                captures += 1;
            }
        }
        fs::create_dir_all(path.parent().unwrap_or(&path)).at(&path)?;
        replace_file(&path, |out| sorter.sorted().try_for_each(|line| writeln!(out, "{}", line?)))
            .at(&path)?;
        indexes.push(ReplayIndex { path, archive: folder.warc_path(), captures });
    }
    Ok(indexes)
}

/// The hashes of the URLs that now refuse the crawl's own purpose.
fn refused_urls(output: &Output) -> Result<HashSet<i64>, Error> {
    let purpose = output.settings().last().map(|it| it.policy.purpose).unwrap_or_default();
    let usable = output.usable(purpose, Timestamp::now())?;
    let mut refused = HashSet::default();
    for record in usable.records()? {
        let record = record?;
        if !record.is_allowed() {
            refused.insert(fingerprint(record.url.as_str()));
        }
    }
    for absent in usable.absent()? {
        if let (line, Removal::Refused) = absent? {
            refused.insert(fingerprint(&line.url));
        }
    }
    Ok(refused)
}

fn entry(
    line: &Line,
    place: &Place,
    output: &Output,
    archive: &mut Archive,
) -> Result<Option<String>, Error> {
    let Ok(url) = Url::parse(&line.url) else { return Ok(None) };
    if output.takedowns().covers_line(line) {
        return Ok(None);
    }
    let record = archive.record(place)?;
    let capture = Capture {
        url: &line.url,
        mime: line
            .content_type
            .as_deref()
            .and_then(|it| it.split(';').next())
            .unwrap_or("unk")
            .trim(),
        status: line.status.unwrap_or(200).to_string(),
        digest: record.field("WARC-Payload-Digest"),
        length: place.length.to_string(),
        offset: place.offset.to_string(),
        filename: &place.file,
    };
    let json = serde_json::to_string(&capture).expect("a capture has only string keys");
    let time = line.sent_at.unwrap_or(line.time).strftime("%Y%m%d%H%M%S");
    Ok((record.kind() == "response").then(|| format!("{} {time} {json}", key::of(&url))))
}

/// Removes what is taken down from a folder's index, if it has one, and returns how many lines that was.
pub(crate) fn erase(folder: &Folder, takedowns: &Takedowns) -> Result<u64, Error> {
    #[derive(Deserialize)]
    struct Subject {
        url: Url,
        filename: String,
        offset: String,
        length: String,
    }
    let path = path_in(folder);
    let Some(file) = if_present(File::open(&path)).at(&path)? else { return Ok(0) };
    let mut erased = 0;
    replace_file(&path, |out| {
        for line in BufReader::new(file).lines() {
            let line = line?;
            let subject: Subject = serde_json::from_str(line.splitn(3, ' ').nth(2).unwrap_or(""))?;
            let number = |text: &str| text.parse().map_err(io::Error::other);
            let (offset, length) = (number(&subject.offset)?, number(&subject.length)?);
            let place = Place::new(subject.filename, offset, length);
            if takedowns.covers(&subject.url) || takedowns.covers_record(&place) {
                erased += 1;
            } else {
                writeln!(out, "{line}")?;
            }
        }
        Ok(())
    })
    .at(&path)?;
    Ok(erased)
}
