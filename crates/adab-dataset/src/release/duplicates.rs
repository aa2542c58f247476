//! Which rows give way to another with the same bytes, or with nearly the same text.
//!
//! It is all done by sorting on disk, so memory does not grow with the rows. They are ranked by preference, and put
//! in a bucket for their bytes and one for each MinHash band. Then each row in turn is compared with those that stay
//! in the place of the earlier rows of its buckets. So a row only gives way to one that it resembles itself.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use adab_folder::ContentKey;
use adab_io::Sorter;
use adab_refine::Signature;
use positioned_io::{ReadAt, WriteAt};
use serde::{Deserialize, Serialize};

use super::LeftOut;

/// How many earlier rows of one band's bucket a row is compared with, which keeps the work linear.
const MOST_COMPARED: usize = 16;

/// A row that may be a duplicate. The fields are in the order by which one of several stays.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Candidate {
    preference: Preference,
    url_length: usize,
    url: String,
    content: Option<ContentKey>,
    signature: Option<Signature>,
}

/// Of duplicates the least stays, and then the one with the shortest URL, whatever order the crawl took.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Preference {
    pub(super) lacks_annotations: bool,
    /// Whether it names another page as its canonical one.
    pub(super) defers_to_another: bool,
    /// Whether it fails to name its very own URL as the canonical one.
    pub(super) is_not_canonical: bool,
}

impl Candidate {
    pub(super) fn new(
        preference: Preference,
        url: &str,
        content: Option<ContentKey>,
        signature: Option<Signature>,
    ) -> Self {
        Self { preference, url_length: url.len(), url: url.to_owned(), content, signature }
    }
}

/// A row that gives way.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Duplicate {
    /// The number that it was added with.
    pub(super) number: u64,
    pub(super) reason: LeftOut,
    /// The URL that stays in its place.
    pub(super) original: String,
}

/// A row's offset in the file of [`Slots`]. A row that is preferred has a lower one.
type Rank = u64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Bucket {
    Bytes(ContentKey),
    Band(u8, u64),
}

/// A row, and the earlier ones in one of its buckets, the nearest first.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Collision {
    rank: Rank,
    bucket: Bucket,
    earlier: Vec<Rank>,
}

/// The candidates so far.
pub(super) struct Duplicates<'a> {
    scratch: &'a Path,
    candidates: Sorter<(Candidate, u64)>,
}

impl<'a> Duplicates<'a> {
    pub(super) fn new(scratch: &'a Path) -> Self {
        Self { scratch, candidates: Sorter::spilling_to(scratch.to_owned()) }
    }

    pub(super) fn add(&mut self, number: u64, candidate: Candidate) -> io::Result<()> {
        let bytes = size_of::<Candidate>() + candidate.url_length;
        self.candidates.add_sized((candidate, number), bytes)
    }

    /// The rows that give way, in the order of their numbers.
    pub(super) fn find(self) -> io::Result<impl Iterator<Item = io::Result<Duplicate>> + use<>> {
        let (mut slots, buckets) = rank(self.candidates, self.scratch)?;
        let mut duplicates = Sorter::spilling_to(self.scratch.to_owned());
        let mut settled = None;
        for collision in collisions(buckets, self.scratch)?.sorted() {
            let collision = collision?;
            if settled != Some(collision.rank)
                && let Some(duplicate) = slots.settle(&collision)?
            {
                settled = Some(collision.rank);
                let bytes = size_of::<Duplicate>() + duplicate.original.len();
                duplicates.add_sized(duplicate, bytes)?;
            }
        }
        Ok(duplicates.sorted())
    }
}

/// Writes a slot for each row in the order of preference, and puts the rows in their buckets.
fn rank(
    candidates: Sorter<(Candidate, u64)>,
    scratch: &Path,
) -> io::Result<(Slots, Sorter<(Bucket, Rank)>)> {
    let mut slots = BufWriter::with_capacity(64 << 10, tempfile::tempfile_in(scratch)?);
    let (mut buckets, mut rank) = (Sorter::spilling_to(scratch.to_owned()), 0);
    for candidate in candidates.sorted() {
        let (Candidate { url, content, signature, .. }, number) = candidate?;
        let bands = signature.iter().flat_map(|it| (0..).zip(it.bands()));
        let bands = bands.map(|(band, key)| Bucket::Band(band, key));
        buckets.add(content.map(Bucket::Bytes).into_iter().chain(bands).map(|it| (it, rank)))?;
        let head = [rank, number, url.len() as u64];
        for word in head.into_iter().chain(signature.unwrap_or_default().bands()) {
            slots.write_all(&word.to_le_bytes())?;
        }
        slots.write_all(url.as_bytes())?;
        rank += (Slot::BYTES + url.len()) as u64;
    }
    Ok((Slots(slots.into_inner()?), buckets))
}

fn collisions(buckets: Sorter<(Bucket, Rank)>, scratch: &Path) -> io::Result<Sorter<Collision>> {
    let mut collisions = Sorter::spilling_to(scratch.to_owned());
    let (mut last, mut earlier) = (None, Vec::new());
    for member in buckets.sorted() {
        let (bucket, rank) = member?;
        if last.replace(bucket) == Some(bucket) {
            collisions.add([Collision { rank, bucket, earlier: earlier.clone() }])?;
        } else {
            earlier.clear();
        }
        earlier.truncate(MOST_COMPARED - 1);
        earlier.insert(0, rank);
    }
    Ok(collisions)
}

/// A file with a [`Slot`] for each row, followed by its URL.
struct Slots(File);

struct Slot {
    /// The row that stays in its place, which is itself until it has given way.
    original: Rank,
    number: u64,
    url_length: u64,
    signature: Signature,
}

impl Slot {
    const WORDS: usize = 3 + Signature::BANDS;
    const BYTES: usize = Self::WORDS * 8;
}

impl Slots {
    fn read(&self, rank: Rank) -> io::Result<Slot> {
        let mut words = [[0; 8]; Slot::WORDS];
        self.0.read_exact_at(rank, words.as_flattened_mut())?;
        let [original, number, url_length, bands @ ..] = words.map(u64::from_le_bytes);
        Ok(Slot { original, number, url_length, signature: Signature::from_bands(bands) })
    }

    /// Makes a row give way, if one that stays for an earlier row of this bucket is the same or resembles it.
    fn settle(&mut self, collision: &Collision) -> io::Result<Option<Duplicate>> {
        let row = self.read(collision.rank)?;
        for &earlier in &collision.earlier {
            let mut stays = self.read(earlier)?;
            if stays.original != earlier {
                stays = self.read(stays.original)?;
            }
            let reason = match collision.bucket {
                Bucket::Bytes(_) => LeftOut::Duplicate,
                Bucket::Band(..) if row.signature.resembles(&stays.signature) => {
                    LeftOut::NearDuplicate
                }
                Bucket::Band(..) => continue,
            };
            self.0.write_all_at(collision.rank, &stays.original.to_le_bytes())?;
            let mut url = vec![0; stays.url_length as usize];
            self.0.read_exact_at(stays.original + Slot::BYTES as u64, &mut url)?;
            let original = String::from_utf8(url).map_err(io::Error::other)?;
            return Ok(Some(Duplicate { number: row.number, reason, original }));
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use adab_refine::Words;

    use super::*;

    fn words(seed: u64, count: u64) -> String {
        (0..count).map(|word| format!("w{seed}x{word} ")).collect()
    }

    /// The texts are preferred in their order, and added in the reverse one.
    fn duplicates_among(texts: &[String]) -> Vec<(u64, LeftOut, u64)> {
        let scratch = std::env::temp_dir();
        let mut duplicates = Duplicates::new(&scratch);
        for (number, text) in texts.iter().enumerate().rev() {
            let content = crate::release::key(&adab_policy::sha256_hex(text.as_bytes()));
            let (url, signature) = (number.to_string(), Words::of(text).signature());
            let candidate = Candidate::new(Preference::default(), &url, content, signature);
            duplicates.add(number as u64, candidate).unwrap();
        }
        let found = duplicates.find().unwrap().map(Result::unwrap);
        found.map(|it| (it.number, it.reason, it.original.parse().unwrap())).collect()
    }

    #[test]
    fn copies_with_small_edits_and_their_own_copies_give_way_to_the_first() {
        let edited = |seed: u64| words(1, 400) + &words(100 + seed, 12);
        let mut texts = vec![words(2, 400), words(1, 400)];
        texts.extend((0..50).chain([7]).map(edited));
        let near = (2..52).map(|number| (number, LeftOut::NearDuplicate, 1));
        let expected: Vec<_> = near.chain([(52, LeftOut::Duplicate, 1)]).collect();
        assert_eq!(duplicates_among(&texts), expected);
    }

    #[test]
    fn pages_of_one_template_are_not_chained_together() {
        let texts: Vec<_> = (0..300).map(|seed| words(1, 100) + &words(100 + seed, 55)).collect();
        assert_eq!(duplicates_among(&texts), []);
    }
}
