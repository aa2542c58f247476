//! Rows that wait on disk until all are known, since a later page may be the one that stays among duplicates.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::duplicates::{self, Candidate};
use super::omitted::Omission;
use super::row::Row;
use crate::Error;
use crate::error::At;

/// What becomes of a record.
#[derive(Serialize, Deserialize)]
pub(super) enum Fate {
    Row(Box<Row>),
    Omitted(Omission),
}

/// A record's fate, unless it turns out to be a duplicate.
pub(super) struct Draft {
    line: Vec<u8>,
    candidate: Option<Candidate>,
}

impl Draft {
    pub(super) fn new(fate: &Fate, candidate: Option<Candidate>) -> Self {
        let mut line = serde_json::to_vec(fate).expect("a row has only string keys");
        line.push(b'\n');
        Self { line, candidate }
    }
}

impl From<Omission> for Draft {
    fn from(omission: Omission) -> Self {
        Self::new(&Fate::Omitted(omission), None)
    }
}

/// The drafts, in the log's order. Memory holds about 300 bytes of each.
pub(super) struct Drafts<'a> {
    folder: &'a Path,
    file: BufWriter<File>,
    is_candidate: Vec<bool>,
    candidates: Vec<Candidate>,
}

impl<'a> Drafts<'a> {
    pub(super) fn new(folder: &'a Path) -> Result<Self, Error> {
        let file = BufWriter::with_capacity(1 << 18, tempfile::tempfile_in(folder).at(folder)?);
        Ok(Self { folder, file, is_candidate: Vec::new(), candidates: Vec::new() })
    }

    pub(super) fn len(&self) -> usize {
        self.is_candidate.len()
    }

    pub(super) fn add(&mut self, draft: Draft) -> Result<(), Error> {
        self.is_candidate.push(draft.candidate.is_some());
        self.candidates.extend(draft.candidate);
        self.file.write_all(&draft.line).at(self.folder)
    }

    /// Finds the duplicates, and hands each record's fate to `take`.
    pub(super) fn finish(
        self,
        mut take: impl FnMut(Fate) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut duplicates = duplicates::find(&self.candidates).into_iter();
        let mut file = self.file.into_inner().map_err(io::Error::from).at(self.folder)?;
        file.rewind().at(self.folder)?;
        let lines = BufReader::with_capacity(1 << 18, file).lines();
        for (line, is_candidate) in lines.zip(self.is_candidate) {
            let fate = line.and_then(|line| Ok(serde_json::from_str(&line)?)).at(self.folder)?;
            let duplicate = if is_candidate { duplicates.next().flatten() } else { None };
            take(match (fate, duplicate) {
                (Fate::Row(row), Some((reason, original))) => {
                    let omission =
                        Omission::new(&row.url, reason).because(&self.candidates[original].url);
                    let omission =
                        omission.showing(row.content.text.as_deref().unwrap_or_default());
                    Fate::Omitted(Omission { file: row.content.file, ..omission })
                }
                (fate, _) => fate,
            })?;
        }
        Ok(())
    }
}
