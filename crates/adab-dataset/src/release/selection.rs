//! Which of the usable records get a row: one for each content, unless duplicates are wanted.

use adab_folder::{ContentKey, Record, Usable, Withheld};
use jiff::Timestamp;

use super::annotations::Annotations;
use super::{LeftOut, Release};
use crate::Error;

/// A crawl's records, and which of them are duplicates.
pub(super) struct Selection<'a> {
    usable: &'a Usable<'a>,
    /// One for each record, in the log's order.
    is_duplicate: Vec<bool>,
    /// When the last of the crawl's decisions was made.
    pub(super) date: Timestamp,
}

/// A URL that could stand for its content. The least wins, whatever order the crawl took.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    content: ContentKey,
    lacks_annotations: bool,
    url_length: u16,
    url: [u8; 8],
    record: usize,
}

impl<'a> Selection<'a> {
    pub(super) fn make(
        usable: &'a Usable<'a>,
        release: &Release,
        annotations: &Annotations,
    ) -> Result<Self, Error> {
        let mut is_duplicate = vec![false; usable.len()];
        if !release.keep_duplicates {
            let mut candidates = candidates(usable, annotations)?;
            candidates.sort_unstable();
            for pair in candidates.windows(2) {
                is_duplicate[pair[1].record] = pair[0].content == pair[1].content;
            }
        }
        Ok(Self { usable, is_duplicate, date: usable.date() })
    }

    pub(super) fn len(&self) -> u64 {
        self.usable.len() as u64
    }

    /// The records again, each with whether it is a duplicate.
    pub(super) fn records(
        &self,
    ) -> Result<impl Iterator<Item = Result<(Record, bool), Error>> + Send, Error> {
        let records = self.usable.records()?.zip(&self.is_duplicate);
        Ok(records.map(|(record, &is_duplicate)| Ok((record?, is_duplicate))))
    }
}

fn candidates(usable: &Usable<'_>, annotations: &Annotations) -> Result<Vec<Candidate>, Error> {
    let mut candidates = Vec::new();
    for (index, record) in usable.records()?.enumerate() {
        let record = record?;
        if record.is_allowed()
            && let Some(content) = record.content_key
        {
            candidates.push(Candidate {
                content,
                lacks_annotations: !annotations.describe(&record.url),
                url_length: record.url.as_str().len().try_into().unwrap_or(u16::MAX),
                url: adab_policy::fingerprint(record.url.as_str()).to_be_bytes(),
                record: index,
            });
        }
    }
    Ok(candidates)
}

/// The start of a hash or an id.
pub(super) fn key(hex: &str) -> Option<[u8; 16]> {
    const_hex::decode_to_array(hex.get(..32)?).ok()
}

impl From<Withheld> for LeftOut {
    fn from(withheld: Withheld) -> Self {
        match withheld {
            Withheld::Refused => Self::Refused,
            Withheld::TakenDown => Self::TakenDown,
            Withheld::CopyOfRefused => Self::CopyOfRefused,
            Withheld::CopyOfTakenDown => Self::CopyOfTakenDown,
            Withheld::Replaced => Self::Replaced,
        }
    }
}
