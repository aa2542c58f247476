//! Checks the records that a line points to: their digests, their signals, and that they may be kept at all.

use std::io;
use std::path::PathBuf;

use adab_folder::{Archive, Content, Kind, Outcome, Place, Takedowns};
use adab_policy::signals::{in_body, in_headers, scan_if_html};
use adab_policy::{Decision, Document, Kept, Policy, Signal, sha256_hex};
use adab_warc::{Reader, Record, coding};
use http::header;

use super::replay::{Replay, difference, omission};
use super::report::Promise;
use super::sweep::{Claim, capture_key};

/// Every worker's WARC files, by name.
pub(super) struct Warcs(pub(super) Vec<Warc>);

pub(super) struct Warc {
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) folder: usize,
}

/// One thread's reader of records.
pub(super) struct Records<'a> {
    warcs: &'a Warcs,
    archive: Archive,
    /// The stretches of the archive that the lines so far account for.
    pub(super) claims: Vec<Claim>,
    /// The keys of the revisit records that they permit.
    pub(super) revisits: Vec<u64>,
}

impl<'a> Records<'a> {
    pub(super) fn new(warcs: &'a Warcs, archive: Archive) -> Self {
        Self { warcs, archive, claims: Vec::new(), revisits: Vec::new() }
    }

    pub(super) fn check(&mut self, replay: &Replay<'_>, takedowns: &Takedowns) {
        let is_taken_down = takedowns.covers(replay.url);
        let Replay { line, spot, .. } = *replay;
        let places = [&line.warc, &line.rendered, &line.refined];
        let keeps = places.iter().any(|place| place.is_some()) || line.file.is_some();
        let may_keep = line.decision == Decision::Fetch
            && (matches!(line.outcome, Outcome::Stored | Outcome::NotModified)
                || (line.kind.document().is_some() && line.outcome == Outcome::Discarded));
        if keeps && !may_keep {
            let message =
                format!("its content was kept, but it is {} and {}", line.decision, line.outcome);
            spot.broken(Promise::Storage, message);
        } else if !keeps && line.outcome == Outcome::Stored {
            spot.broken(Promise::Digests, "it is logged as stored, but not where");
        } else if line.decision > Decision::IndexOnly && line.title.is_some() {
            spot.broken(Promise::Storage, "its title was kept, but it is refused");
        }
        if let (Outcome::NotModified, Some(sent_at), true) = (line.outcome, line.sent_at, may_keep)
        {
            self.revisits.push(capture_key(&line.url, sent_at));
        }

        let is_taken_down = |place| is_taken_down || takedowns.covers_record(place);
        let mut read = |place| self.read(place, replay, is_taken_down(place));
        let served = line.warc.as_ref().and_then(&mut read);
        let rendered = line.rendered.as_ref().and_then(&mut read);
        if let Some(place) = &line.refined
            && let Some((record, _)) =
                self.read(place, replay, is_taken_down(line.warc.as_ref().unwrap_or(place)))
            && !record.digests_hold()
        {
            spot.broken(Promise::Digests, "its refined text does not match its digest");
        }
        if let Some((record, content)) = &served {
            check_body(replay, record, content);
            match line.kind.document() {
                Some(document) => check_document(replay, document, record, content),
                None => check_page(replay, content),
            }
        }
        if let Some((_, content)) = &rendered {
            check_signals_logged(replay, &in_content(replay, content).0);
        }
    }

    /// The record at a place and its content, unless it is erased or wrong, which is reported.
    fn read(
        &mut self,
        place: &Place,
        replay: &Replay<'_>,
        is_taken_down: bool,
    ) -> Option<(Record, Content)> {
        let Replay { line, spot, .. } = *replay;
        let wrong = |promise, what: &str| {
            let Place { file, offset, .. } = place;
            spot.broken(promise, format!("its record at byte {offset} of {file} {what}"));
            None
        };
        let Ok(warc) = self.warcs.0.binary_search_by(|warc| warc.name.cmp(&place.file)) else {
            if self.archive.is_replaced(place) {
                return None;
            }
            return wrong(Promise::Digests, "cannot be read: the file is missing");
        };
        self.claims.push(Claim {
            warc: warc as u32,
            offset: place.offset,
            length: place.length,
            key: capture_key(&line.url, line.fetched_at.or(line.sent_at).unwrap_or(line.time)),
        });
        let read = self.archive.member(place).and_then(|it| Ok((only_record(&it)?, it)));
        let (record, member) = match read {
            Ok(read) => read,
            Err(cause) => return wrong(Promise::Digests, &format!("cannot be read: {cause}")),
        };
        if record.is_erased() && record.length == 0 {
            return if is_taken_down {
                None
            } else {
                wrong(Promise::Takedowns, "is erased, but no takedown covers it")
            };
        }
        if is_taken_down && line.kind.document().is_none() {
            return wrong(Promise::Takedowns, "is still there, although it was taken down");
        }
        // Others' archives spell URLs in their own way, and need no digest. The line's hash still binds the body.
        let is_ours = line.source_file.is_none();
        let target = record.target().and_then(|target| adab_policy::parse_url(target).ok());
        if record.target() != Some(&line.url) && (is_ours || target.as_ref() != Some(replay.url)) {
            return wrong(Promise::Digests, "is of another URL");
        }
        let digest =
            if record.kind() == "response" { "WARC-Payload-Digest" } else { "WARC-Block-Digest" };
        if is_ours && (record.field(digest).is_none() || !record.digests_hold()) {
            return wrong(Promise::Digests, "does not match its digest");
        }
        if place.refutes(&member) {
            // The checks of its content go on, since they say what was changed.
            wrong(Promise::Digests, "does not have the hash that was logged");
        }
        match Content::of(&record) {
            Ok(content) => Some((record, content)),
            Err(cause) => wrong(Promise::Digests, &format!("cannot be read: {cause}")),
        }
    }
}

fn only_record(member: &[u8]) -> io::Result<Record> {
    let mut records = Reader::new(member).map_err(io::Error::other)?.block_limit(u64::MAX);
    match (records.next(), records.next()) {
        (Some(record), None) => record.map_err(io::Error::other),
        (None, _) => Err(io::Error::other("the file ends before it")),
        (Some(_), Some(_)) => Err(io::Error::other("more than one record lies there")),
    }
}

fn check_body(replay: &Replay<'_>, record: &Record, content: &Content) {
    let Replay { line, spot, .. } = *replay;
    if line.source_file.is_none() && content.headers.contains_key(header::SET_COOKIE) {
        spot.broken(Promise::Identity, "its record holds a cookie");
    }
    // An excerpt of a document has its own digest only: the line's hash is of the whole answer.
    if line.kind == Kind::Robots && record.kind() == "metadata" {
        return;
    }
    // The payload's digest has just been checked, and without a coding it is the body's.
    let checked = record
        .field("WARC-Payload-Digest")
        .filter(|_| {
            line.source_file.is_none()
                && record.kind() == "response"
                && !coding::is_coded(&content.headers)
        })
        .filter(|_| !content.headers.contains_key(header::TRANSFER_ENCODING))
        .and_then(|digest| digest.strip_prefix("sha256:"));
    let sha256 = checked.map_or_else(|| sha256_hex(&content.body), str::to_owned);
    if line.sha256.as_ref() != Some(&sha256) {
        spot.broken(Promise::Digests, "its record's body does not have the logged SHA-256");
    }
}

/// Only a real document, or the rule lines of something else, may be archived as one (U13).
fn check_document(replay: &Replay<'_>, document: Document, record: &Record, content: &Content) {
    let is_cut = document == Document::Robots && content.body.len() > adab_robots::MAX_BYTES;
    let is_permitted = match document.keep(replay.url, content.content_type(), &content.body) {
        Kept::Whole => true,
        Kept::Only(lines) => record.kind() == "metadata" && (is_cut || lines == content.body),
    };
    if !is_permitted {
        let message = format!("a page that was served in place of the {document} file was kept");
        replay.spot.broken(Promise::Storage, message);
    }
}

fn check_page(replay: &Replay<'_>, content: &Content) {
    let Replay { line, spot, .. } = *replay;
    let (mut found, page) = in_content(replay, content);
    found.extend(in_headers(&content.headers, replay.url));
    if let Some(wall) =
        adab_scan::recognise_wall(200, &content.headers, &content.body, page.as_ref())
    {
        if replay.policy().revision < Policy::REVISION {
            spot.note("an earlier release kept pages that are now recognised as walls");
        } else {
            spot.broken(Promise::Stops, format!("a wall was kept as a page: {}", wall.evidence));
        }
    }
    // A 304 and a rendering add signals that the served page does not have.
    if line.outcome == Outcome::NotModified || line.rendered.is_some() || line.detail.is_some() {
        check_signals_logged(replay, &found);
    } else if let Some(message) = difference(
        &found,
        line.signals.iter().filter(|signal| signal.is_from_response()),
        replay.is_older,
    ) {
        spot.broken(Promise::Signals, message);
    }
}

pub(super) fn check_signals_logged(replay: &Replay<'_>, found: &[Signal]) {
    if let Some(message) = omission(found, replay.line.signals.iter()) {
        replay.spot.broken(Promise::Signals, message);
    }
}

/// The signals in a body, and its scan where it is a page.
fn in_content(replay: &Replay<'_>, content: &Content) -> (Vec<Signal>, Option<adab_scan::Page>) {
    let (label, policy) = (content.content_type(), replay.policy());
    match scan_if_html(&content.body, label, policy) {
        Ok(page) => {
            let mut found = in_body(&content.body, page.as_ref(), label, replay.url, policy);
            replay.keep_what_was_collected(&mut found, &content.body);
            (found, page)
        }
        Err(limit) => {
            let message = format!("it was kept, but is past the {} limit", limit.name());
            replay.spot.broken(Promise::Storage, message);
            (Vec::new(), None)
        }
    }
}
