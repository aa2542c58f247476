//! `rules.bin`: what each origin answered, for any number of tasks to read at once without asking again.
//!
//! The file holds the entries, then an index of their keys' hashes and places in the order of those hashes, and then
//! a footer. A look-up is a binary search on disk, so it takes no memory however many origins there are.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use adab_bucket::Bucket;
use adab_folder::FolderError;
use adab_io::Sorter;
use adab_policy::{Answer, DOCUMENT_LIFE, Rule, fingerprint};
use jiff::Timestamp;
use parking_lot::Mutex;
use positioned_io::ReadAt;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{Error, finished_rechecks};

pub(crate) const FILE: &str = "rules.bin";
const FORMAT: u64 = 1;
const MAGIC: u64 = u64::from_le_bytes(*b"adabrule");

/// An index row is a hash, an offset and a length.
const ROW_BYTES: u64 = 24;
/// The footer is the index's offset, the second of the oldest answer, the format and the magic number.
const FOOTER_BYTES: u64 = 32;

/// What was learnt of one origin, or of one policy or licence.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    /// The origin, or the URL of the policy.
    pub(crate) key: String,
    /// Why an origin could not be asked.
    pub(crate) refusal: Option<Rule>,
    /// An origin's robots.txt and tdmrep.json, or the policy.
    pub(crate) answers: Vec<Answer>,
}

impl Entry {
    /// A line of JSON with the lengths of the answers' bodies, and then those bodies.
    fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let lengths: Vec<usize> = self.answers.iter().map(|answer| answer.kept.len()).collect();
        let mut bytes = serde_json::to_vec(&(self, lengths))?;
        bytes.push(b'\n');
        bytes.extend(self.answers.iter().flat_map(|answer| &answer.kept));
        Ok(bytes)
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (head, mut bodies) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')? + 1);
        let (mut entry, lengths): (Self, Vec<usize>) = serde_json::from_slice(head).ok()?;
        for (answer, length) in entry.answers.iter_mut().zip(lengths) {
            answer.kept = bodies.split_off(..length)?.to_vec();
        }
        Some(entry)
    }
}

/// Writes the file aside.
pub(crate) struct RulesWriter {
    path: PathBuf,
    written: Mutex<Written>,
}

struct Written {
    file: Option<BufWriter<NamedTempFile>>,
    length: u64,
    index: Sorter<[u64; 3]>,
    oldest: Timestamp,
}

impl RulesWriter {
    pub(crate) fn new_in(folder: &Path, now: Timestamp) -> Result<Self, Error> {
        // A killed run leaves this name behind, and the next one takes it over.
        let create = |path: &Path| File::create(path);
        let aside = tempfile::Builder::new().prefix(".rules").rand_bytes(0).make_in(folder, create);
        let file = Some(BufWriter::new(aside.map_err(Error::writing(folder))?));
        let index = Sorter::spilling_to(folder.to_owned());
        let written = Written { file, length: 0, index, oldest: now };
        Ok(Self { path: folder.join(FILE), written: written.into() })
    }

    pub(crate) fn add(&self, entry: &Entry) -> Result<(), Error> {
        let bytes = entry.to_bytes().map_err(Error::work)?;
        let written = &mut *self.written.lock();
        let row = [fingerprint(&entry.key) as u64, written.length, bytes.len() as u64];
        written.index.add([row]).map_err(Error::writing(&self.path))?;
        written.length += bytes.len() as u64;
        written.oldest =
            entry.answers.iter().map(|answer| answer.at).fold(written.oldest, Ord::min);
        written
            .file
            .as_mut()
            .map_or(Ok(()), |file| file.write_all(&bytes))
            .map_err(Error::writing(&self.path))
    }

    /// Puts the whole file in the place of any earlier one.
    pub(crate) fn publish(&self) -> Result<(), Error> {
        let written = &mut *self.written.lock();
        let Some(mut file) = written.file.take() else { return Ok(()) };
        let index = std::mem::take(&mut written.index);
        let footer = [written.length, written.oldest.as_second() as u64, FORMAT, MAGIC];
        let write = || {
            for row in index.sorted() {
                file.write_all(row?.map(u64::to_le_bytes).as_flattened())?;
            }
            file.write_all(footer.map(u64::to_le_bytes).as_flattened())?;
            let file = file.into_inner().map_err(io::IntoInnerError::into_error)?;
            file.as_file().sync_all()?;
            file.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        write().map_err(Error::writing(&self.path))
    }
}

/// The answers that `recheck --rules-only` kept, in a file for each of its workers.
pub(crate) struct Rules(Vec<RulesFile>);

impl Rules {
    /// Opens the rules in a folder or in its workers' folders, unless any is older than a copy of robots.txt may be (R4).
    pub(crate) fn open(folder: &Path, now: Timestamp) -> Result<Self, Error> {
        let files = match Bucket::location_of(folder) {
            Some(location) => download(location)?,
            None => open_files(folder)?,
        };
        if files.is_empty() {
            return Err(Error::in_file(folder, NO_RULES));
        }
        let read = |(path, file)| RulesFile::read(path, file, now);
        files.into_iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn get(&self, key: &str) -> Result<Option<Entry>, Error> {
        for file in &self.0 {
            let found = file.find(key).map_err(|cause| FolderError::damaged(&file.path, cause))?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

const NO_RULES: &str = "it holds no rules; `adab recheck --rules-only` makes them";

fn open_files(folder: &Path) -> Result<Vec<(PathBuf, File)>, Error> {
    let folders = match folder.join(FILE).exists() {
        true => vec![folder.to_owned()],
        false => finished_rechecks(folder)?,
    };
    let open = |folder: PathBuf| {
        let path = folder.join(FILE);
        match File::open(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(Error::in_file(&folder, NO_RULES))
            }
            Err(cause) => Err(Error::in_file(&path, cause)),
            Ok(file) => Ok((path, file)),
        }
    };
    folders.into_iter().map(open).collect()
}

/// Copies each file of rules into a temporary one, since a look-up in S3 would take dozens of requests.
fn download(location: &str) -> Result<Vec<(PathBuf, File)>, Error> {
    let (bucket, mut files) = (Bucket::open(location)?, Vec::new());
    for name in bucket.list()?.iter().filter(|name| Path::new(name).ends_with(FILE)) {
        let mut file = tempfile::tempfile().map_err(Error::writing(&std::env::temp_dir()))?;
        bucket.get(name, &mut file)?;
        files.push((Path::new(location).join(name), file));
    }
    Ok(files)
}

struct RulesFile {
    path: PathBuf,
    file: File,
    index: u64,
    entries: u64,
}

impl RulesFile {
    fn read(path: PathBuf, file: File, now: Timestamp) -> Result<Self, Error> {
        let end = file.metadata().map_or(0, |it| it.len()).saturating_sub(FOOTER_BYTES);
        let [index, oldest, format, _] = numbers_at::<4>(&file, end)
            .ok()
            .filter(|&[index, .., magic]| magic == MAGIC && index <= end)
            .ok_or_else(|| FolderError::damaged(&path, "it has lost its end"))?;
        adab_io::check_format(path.display(), format as u32, FORMAT as u32)
            .map_err(FolderError::from)?;
        let oldest = Timestamp::from_second(oldest as i64).unwrap_or(Timestamp::UNIX_EPOCH);
        if now.duration_since(oldest).unsigned_abs() > DOCUMENT_LIFE {
            let cause = format!(
                "its rules date from {oldest}, and hold for 24 hours; run `adab recheck --rules-only` again"
            );
            return Err(Error::in_file(&path, cause));
        }
        Ok(Self { path, file, index, entries: (end - index) / ROW_BYTES })
    }

    fn find(&self, key: &str) -> io::Result<Option<Entry>> {
        let row = |number: u64| numbers_at::<3>(&self.file, self.index + number * ROW_BYTES);
        let (wanted, mut low, mut high) = (fingerprint(key) as u64, 0, self.entries);
        while low < high {
            let middle = low.midpoint(high);
            if row(middle)?[0] < wanted {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        for number in low..self.entries {
            let [hash, offset, length] = row(number)?;
            if hash != wanted {
                break;
            }
            let mut bytes = vec![0; length.min(self.index) as usize];
            self.file.read_exact_at(offset, &mut bytes)?;
            let entry = Entry::from_bytes(&bytes)
                .ok_or_else(|| io::Error::other("an entry cannot be read"))?;
            if entry.key == key {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}

fn numbers_at<const N: usize>(file: &File, offset: u64) -> io::Result<[u64; N]> {
    let mut bytes = [[0; 8]; N];
    file.read_exact_at(offset, bytes.as_flattened_mut())?;
    Ok(bytes.map(u64::from_le_bytes))
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn each_origin_is_found_until_the_rules_are_a_day_old() {
        let (folder, now) = (tempfile::tempdir().unwrap(), Timestamp::now());
        let writer = RulesWriter::new_in(folder.path(), now).unwrap();
        let asked_at = now - SignedDuration::from_hours(20);
        for host in 0..500 {
            let answer = Answer { kept: format!("{host}\n").into(), ..Answer::none(asked_at, "") };
            let answers = vec![answer.clone(), answer];
            writer
                .add(&Entry { key: format!("https://{host}.example"), refusal: None, answers })
                .unwrap();
        }
        writer.publish().unwrap();

        let rules = Rules::open(folder.path(), now).unwrap();
        for host in 0..500 {
            let entry = rules.get(&format!("https://{host}.example")).unwrap().unwrap();
            assert_eq!(entry.answers[1].kept, format!("{host}\n").as_bytes());
        }
        assert!(rules.get("http://1.example").unwrap().is_none());
        let stale = Rules::open(folder.path(), now + SignedDuration::from_hours(5));
        assert!(stale.is_err_and(|error| error.to_string().contains("hold for 24 hours")));
    }
}
