//! Reads whatever lies in `warc/` between the records that lines point to.

use std::hash::BuildHasher;
use std::io::{self, BufReader, Read, SeekFrom};
use std::ops::Range;

use adab_folder::{FolderError, Output, Seekable};
use adab_warc::{Reader, Record, WarcError};
use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::records::{Warc, Warcs};
use super::report::{Findings, Promise, Spot};
use super::tail::Tail;

/// A `warcinfo` record names the software and the operator, and so is short.
const LONGEST_INFO: u64 = 8192;

/// A stretch of a WARC file that a line points to. The first two fields are the order.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Claim {
    /// An index into [`Warcs`].
    pub(super) warc: u32,
    pub(super) offset: u64,
    pub(super) length: u64,
    /// See [`capture_key`].
    pub(super) key: u64,
}

/// What a line shares with its request's records: the URL and the time that it was sent.
pub(super) fn capture_key(url: &str, sent_at: Timestamp) -> u64 {
    FixedState::default().hash_one((url, sent_at.as_microsecond()))
}

pub(super) struct Sweep<'a> {
    pub(super) output: &'a Output,
    pub(super) warcs: &'a Warcs,
    pub(super) findings: &'a Findings,
    /// The sorted keys of the revisit records that lines permit.
    pub(super) revisits: &'a [u64],
    /// For each folder, what may lie after its last claim.
    pub(super) tails: Vec<Tail<'a>>,
    pub(super) records: u64,
}

impl Sweep<'_> {
    /// Returns how many records the archive holds.
    pub(super) fn run(
        mut self,
        claims: impl Iterator<Item = io::Result<Claim>>,
    ) -> Result<u64, FolderError> {
        let mut claims = claims.peekable();
        let (warcs, archive) = (self.warcs, self.output.archive());
        for (index, warc) in warcs.0.iter().enumerate() {
            let failed = FolderError::io(&warc.path);
            let mut file = archive.open(&warc.path).map_err(failed)?;
            // The keys of the lines that claim the last record: a request's record follows its response's.
            let (mut reached, mut keys) = (0, Vec::new());
            while let Some(claim) =
                claims.next_if(|claim| claim.as_ref().map_or(true, |it| it.warc as usize == index))
            {
                let claim = claim.map_err(crate::sorter::spill_failure)?;
                if claim.offset >= reached {
                    self.read_gap(warc, &mut file, reached..claim.offset, &mut keys)
                        .map_err(failed)?;
                    self.tails[warc.folder].was_not_the_tail();
                    self.records += 1;
                    keys.clear();
                }
                keys.push(claim.key);
                reached = reached.max(claim.offset.saturating_add(claim.length));
            }
            let length = file.seek(SeekFrom::End(0)).map_err(failed)?;
            self.read_gap(warc, &mut file, reached..length, &mut keys).map_err(failed)?;
        }
        self.tails.into_iter().try_for_each(Tail::settle)?;
        Ok(self.records)
    }

    fn read_gap(
        &mut self,
        warc: &Warc,
        file: &mut dyn Seekable,
        gap: Range<u64>,
        keys: &mut Vec<u64>,
    ) -> io::Result<()> {
        // A recheck's copy of someone's archive also holds their requests, errors and notes, which nothing here uses.
        if gap.is_empty() || warc.name.starts_with(adab_folder::Line::CAPTURES_PREFIX) {
            return Ok(());
        }
        let spot = self.findings.at(&warc.path);
        file.seek(SeekFrom::Start(gap.start))?;
        let length = gap.end - gap.start;
        let input = BufReader::with_capacity(length.min(1 << 18) as usize, file.take(length));
        for record in Reader::new(input).map_err(io::Error::other)?.block_limit(u64::MAX) {
            match record {
                Ok(record) => {
                    let record = Record { offset: gap.start + record.offset, ..record };
                    self.records += 1;
                    if !self.is_accounted_for(&record, keys, spot) {
                        self.tails[warc.folder].add_record(&warc.path, &record);
                    }
                }
                Err(error) => {
                    let is_torn = matches!(error, WarcError::Cut(_));
                    let message = format!("counting from byte {}, {error}", gap.start);
                    self.tails[warc.folder].add_damage(&warc.path, message, is_torn);
                }
            }
        }
        Ok(())
    }

    /// Whether a record that no line points to holds no content, and belongs to one that is logged.
    fn is_accounted_for(&self, record: &Record, keys: &mut Vec<u64>, spot: Spot<'_>) -> bool {
        if !record.digests_hold() {
            let message = format!("the record at byte {} does not match its digest", record.offset);
            spot.broken(Promise::Digests, message);
        }
        if record.is_erased() && record.length == 0 {
            if self.output.takedowns().is_empty() {
                let message = format!(
                    "the record at byte {} is erased, but nothing was taken down",
                    record.offset
                );
                spot.broken(Promise::Takedowns, message);
            }
            return true;
        }
        let date = record.field("WARC-Date").and_then(|date| date.parse().ok());
        let key = record.target().zip(date).map(|(url, date)| capture_key(url, date));
        let is_bare = memchr::memmem::find(&record.block, b"\r\n\r\n")
            .is_some_and(|end| end + 4 == record.block.len());
        match (record.kind(), key) {
            // Empty ones fill the gaps that a recheck leaves.
            ("warcinfo", _) => {
                record.length == 0 || (record.offset == 0 && record.length <= LONGEST_INFO)
            }
            ("revisit", Some(key)) if is_bare && self.revisits.binary_search(&key).is_ok() => {
                *keys = vec![key];
                true
            }
            ("request", Some(key)) => {
                is_bare && (keys.contains(&key) || self.revisits.binary_search(&key).is_ok())
            }
            _ => false,
        }
    }
}
