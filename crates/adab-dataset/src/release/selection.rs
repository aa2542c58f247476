//! Which records get a row, and with what verdict. It takes 41 bytes a record.

use adab_folder::{Archive, Entry, Output};
use adab_policy::{Decision, Purpose, Verdict, judge, sha256_hex};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use url::Url;

use super::annotations::Annotations;
use super::{LeftOut, Release};
use crate::Error;
use crate::location::url_of;

/// A record's verdict for a release, or why it has no row.
pub(super) type Fate = Result<Verdict, LeftOut>;

/// The fate of each standing record, in the log's order.
pub(super) struct Selection {
    fates: Vec<Fate>,
    /// When the last of the crawl's decisions was made.
    pub(super) date: Timestamp,
}

/// A URL's claim to be the one that stands for its bytes. The least wins, whatever order the crawl took.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    content: [u8; 16],
    is_allowed: bool,
    lacks_annotations: bool,
    url_length: u16,
    url: [u8; 8],
    record: usize,
}

impl Selection {
    pub(super) fn make(
        output: &Output,
        release: &Release,
        annotations: &Annotations,
    ) -> Result<Self, Error> {
        let mut date = output.settings().first().map_or(Timestamp::UNIX_EPOCH, |s| s.started_at);
        let (mut fates, mut claims, mut downloads) = (Vec::new(), Vec::new(), HashMap::default());
        let (taken_down, mut archive) = (hashes_taken_down(output)?, output.archive());
        for entry in output.latest()? {
            let entry = entry?;
            let line = &entry.line;
            date = date.max(line.time);
            if !line.is_record() {
                continue;
            }
            let (url, record) = (url_of(output, &entry)?, fates.len());
            let mut fate = fate_of(output, &entry, &url, release.now)?;
            let is_allowed = fate.is_ok_and(|verdict| verdict.decision == Decision::Fetch);
            if let Some(content) = content_key(&entry, is_allowed, &mut archive)? {
                if is_allowed && taken_down.contains(&content) {
                    fate = Err(LeftOut::CopyOfTakenDown);
                }
                claims.push(Claim {
                    content,
                    is_allowed,
                    lacks_annotations: !annotations.describe(&url),
                    url_length: line.url.len().try_into().unwrap_or(u16::MAX),
                    url: adab_policy::fingerprint(&line.url).to_be_bytes(),
                    record,
                });
            }
            // A listed URL that redirects elsewhere than before saves its new target under the same name.
            if let Some(file) = &line.file
                && let Some(earlier) = downloads.insert((entry.folder, file.clone()), record)
            {
                fates[earlier] = Err(LeftOut::Replaced);
            }
            fates.push(fate);
        }
        leave_out_copies(claims, &mut fates, release.keep_duplicates);
        Ok(Self { fates, date })
    }

    pub(super) fn len(&self) -> u64 {
        self.fates.len() as u64
    }

    /// The records again, each with its fate.
    pub(super) fn records(
        &self,
        output: &Output,
    ) -> Result<impl Iterator<Item = Result<(Entry, Fate), Error>> + Send, Error> {
        let records = output
            .latest()?
            .filter(|entry| entry.as_ref().map_or(true, |entry| entry.line.is_record()));
        Ok(records.zip(&self.fates).map(|(entry, &fate)| Ok((entry?, fate))))
    }
}

/// The strictest of what was kept, what was logged for training, and what the signals say now (U11, U12).
fn fate_of(output: &Output, entry: &Entry, url: &Url, now: Timestamp) -> Result<Fate, Error> {
    let line = &entry.line;
    if output.takedowns().covers(url) {
        return Ok(Err(LeftOut::TakenDown));
    }
    let policy = &output.settings_of(line)?.policy;
    let judged = judge(&line.signals, url, policy, now.max(line.time)).get(Purpose::Train);
    let decision = judged.decision.max(line.uses.train).max(line.decision);
    let is_judged = decision == judged.decision && decision != Decision::Fetch;
    let rule = if is_judged { judged.rule } else { line.rule };
    Ok(if decision > Decision::IndexOnly {
        Err(LeftOut::Refused)
    } else {
        Ok(Verdict { decision, rule })
    })
}

/// What tells a record's content from any other. One shell serves all pages of a site that scripts fill in, so a
/// rendered page goes by what was rendered.
fn content_key(
    entry: &Entry,
    is_allowed: bool,
    archive: &mut Archive,
) -> Result<Option<[u8; 16]>, Error> {
    Ok(match &entry.line.rendered {
        Some(place) => match archive.content(place) {
            Ok(content) => content.and_then(|content| key(&sha256_hex(&content.body))),
            Err(error) if is_allowed => return Err(error.into()),
            // A takedown that was cut short may have torn it.
            Err(_) => None,
        },
        None => entry.line.sha256.as_deref().and_then(key),
    })
}

/// The start of a hash or an id.
pub(super) fn key(hex: &str) -> Option<[u8; 16]> {
    const_hex::decode_to_array(hex.get(..32)?).ok()
}

/// The hash of every version of what is taken down. Its duplicates must not take its place in the next release.
fn hashes_taken_down(output: &Output) -> Result<HashSet<[u8; 16]>, Error> {
    let mut hashes = HashSet::default();
    if !output.takedowns().is_empty() {
        for entry in output.lines()? {
            let entry = entry?;
            if entry.line.is_record() && output.takedowns().covers(&url_of(output, &entry)?) {
                hashes.extend(entry.line.sha256.as_deref().and_then(key));
            }
        }
    }
    Ok(hashes)
}

/// Leaves one row with content for the same bytes, or none if they are refused anywhere (U10).
fn leave_out_copies(mut claims: Vec<Claim>, fates: &mut [Fate], keep_duplicates: bool) {
    claims.sort_unstable();
    for same in claims.chunk_by(|a, b| a.content == b.content) {
        let mut is_taken = false;
        for claim in same.iter().filter(|claim| claim.is_allowed) {
            let fate = &mut fates[claim.record];
            if fate.is_err() {
                continue;
            } else if !same[0].is_allowed {
                *fate = Err(LeftOut::CopyOfRefused);
            } else if is_taken && !keep_duplicates {
                *fate = Err(LeftOut::Duplicate);
            }
            is_taken = true;
        }
    }
}
