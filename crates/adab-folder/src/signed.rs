//! `checkpoints/`: signed notes that say how far the log reached, and what its last link was.
//!
//! A link stands for every line before it, and the lines hold the hashes of the settings and of all that is kept.

use std::fs;
use std::path::PathBuf;

use adab_policy::Rule;
use adab_signing::{Note, Signer};

use crate::folder::entries;
use crate::{Chain, Folder, FolderError, Line, Output};

const TITLE: &str = "adab log checkpoint v1\n";

/// A point in one worker's log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogPoint {
    /// The worker.
    pub worker: String,
    /// The log's length.
    pub bytes: u64,
    /// Its last link.
    pub link: Chain,
}

impl LogPoint {
    /// The signed checkpoint of this point.
    pub fn signed(&self, signer: &Signer) -> String {
        let Self { worker, bytes, link } = self;
        signer.sign_note(&format!("{TITLE}worker {worker}\nbytes {bytes}\nlink {link}\n"))
    }

    /// The point that a checkpoint names, whoever signed it.
    pub fn of(note: &Note<'_>) -> Option<Self> {
        if !note.text.starts_with(TITLE) {
            return None;
        }
        Some(Self {
            worker: note.field("worker")?.to_owned(),
            bytes: note.field("bytes")?.parse().ok()?,
            link: serde_json::from_value(note.field("link")?.into()).ok()?,
        })
    }
}

/// A log, beside the checkpoints in its folder.
#[derive(Debug)]
pub struct CheckpointedLog {
    /// Where the log ends.
    pub end: LogPoint,
    /// Whether every link of its chain holds.
    pub is_whole: bool,
    /// The checkpoints, the oldest first.
    pub checkpoints: Vec<StoredCheckpoint>,
    /// How many lines follow the last checkpoint, apart from those that record a takedown, which needs no key.
    pub unsigned_lines: u64,
}

/// A file under `checkpoints/`.
#[derive(Debug)]
pub struct StoredCheckpoint {
    /// The file.
    pub path: PathBuf,
    /// Its text.
    pub note: String,
    /// Whether the log leads through the point that it names.
    pub is_in_log: bool,
}

impl Folder {
    /// The name of the folder of signed checkpoints.
    pub const CHECKPOINTS: &str = "checkpoints";

    /// The signed checkpoints' files, the oldest first, each with the length of log that its name gives.
    pub fn signed_checkpoints(&self) -> Result<Vec<(u64, PathBuf)>, FolderError> {
        let with_length = |path: PathBuf| {
            let length = path.file_name()?.to_str()?.strip_suffix(".note")?.parse().ok()?;
            Some((length, path))
        };
        let paths = entries(&self.path().join(Self::CHECKPOINTS), |_| true)?;
        Ok(paths.into_iter().filter_map(with_length).collect())
    }

    /// Signs a point up to which the log is durable.
    pub fn sign_log(&self, point: &LogPoint, signer: &Signer) -> Result<(), FolderError> {
        let folder = self.path().join(Self::CHECKPOINTS);
        let path = folder.join(format!("{:016}.note", point.bytes));
        let write = || {
            fs::create_dir_all(&folder)?;
            adab_io::replace_file(&path, |file| file.write_all(point.signed(signer).as_bytes()))
        };
        write().map_err(FolderError::io(&path))
    }

    /// Removes the checkpoints of lines that a repair has cut off, as it may after a power cut.
    pub fn unsign_log_past(&self, bytes: u64) -> Result<(), FolderError> {
        for (length, path) in self.signed_checkpoints()? {
            if length > bytes {
                fs::remove_file(&path).map_err(FolderError::io(&path))?;
            }
        }
        Ok(())
    }
}

impl Output {
    /// Follows one folder's log through its checkpoints. Their signatures are not checked.
    pub fn checkpointed_log(&self, folder: usize) -> Result<CheckpointedLog, FolderError> {
        let paths = &self.folders()[folder];
        let mut checkpoints = Vec::new();
        let mut points = Vec::new();
        for (_, path) in paths.signed_checkpoints()? {
            let bytes = fs::read(&path).map_err(FolderError::io(&path))?;
            let note = String::from_utf8_lossy(&bytes).into_owned();
            let point = Note::parse(&note).as_ref().and_then(LogPoint::of);
            points.extend(point.map(|point| (point.bytes, point.link, checkpoints.len())));
            checkpoints.push(StoredCheckpoint { path, note, is_in_log: false });
        }
        points.sort_by_key(|&(bytes, ..)| bytes);
        let signed_bytes = points.last().map_or(0, |&(bytes, ..)| bytes);
        let mut points = points.into_iter().peekable();

        let mut log = self.log(folder)?;
        let (mut link, mut bytes) = (Chain::default(), 0);
        let (mut is_whole, mut unsigned_lines) = (true, 0);
        loop {
            while let Some((at, signed_link, index)) = points.next_if(|&(at, ..)| at <= bytes) {
                checkpoints[index].is_in_log = is_whole && at == bytes && signed_link == link;
            }
            let Some(raw) = log.next_raw()? else { break };
            is_whole &= link.follow(raw.bytes);
            bytes += raw.bytes.len() as u64 + 1;
            let is_takedown = |line: Line| line.rule == Rule::Takedown && line.sent_at.is_none();
            if bytes > signed_bytes && !raw.parse().is_ok_and(is_takedown) {
                unsigned_lines += 1;
            }
        }
        let worker = paths.settings()?.pop().map(|it| it.worker.to_string()).unwrap_or_default();
        let end = LogPoint { worker, bytes, link };
        Ok(CheckpointedLog { end, is_whole, checkpoints, unsigned_lines })
    }
}
