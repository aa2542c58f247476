//! Rows that wait on disk until all are known, since a later page may be the one that stays among duplicates.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::duplicates::{Candidate, Duplicates};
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
    /// The fate without its text, and the length of that text, which follows the line as it is.
    line: Vec<u8>,
    text: String,
    candidate: Option<Candidate>,
}

impl Draft {
    pub(super) fn new(mut fate: Fate, candidate: Option<Candidate>) -> Self {
        let text = match &mut fate {
            Fate::Row(row) => row.content.text.take(),
            Fate::Omitted(_) => None,
        };
        let mut line = Vec::with_capacity(2048);
        serde_json::to_writer(&mut line, &(fate, text.as_ref().map(String::len)))
            .expect("a row has only string keys");
        line.push(b'\n');
        Self { line, text: text.unwrap_or_default(), candidate }
    }
}

impl From<Omission> for Draft {
    fn from(omission: Omission) -> Self {
        Self::new(Fate::Omitted(omission), None)
    }
}

/// The drafts, in the order that they were added.
pub(super) struct Drafts<'a> {
    folder: &'a Path,
    file: BufWriter<File>,
    count: u64,
    duplicates: Duplicates<'a>,
}

impl<'a> Drafts<'a> {
    pub(super) fn new(folder: &'a Path) -> Result<Self, Error> {
        let file = BufWriter::with_capacity(64 << 10, tempfile::tempfile_in(folder).at(folder)?);
        Ok(Self { folder, file, count: 0, duplicates: Duplicates::new(folder) })
    }

    pub(super) fn len(&self) -> u64 {
        self.count
    }

    pub(super) fn add(&mut self, draft: Draft) -> Result<(), Error> {
        if let Some(candidate) = draft.candidate {
            self.duplicates.add(self.count, candidate).at(self.folder)?;
        }
        self.count += 1;
        self.file.write_all(&draft.line).at(self.folder)?;
        self.file.write_all(draft.text.as_bytes()).at(self.folder)
    }

    /// Finds the duplicates, and hands each record's fate to `take`.
    pub(super) fn finish(
        self,
        mut take: impl FnMut(Fate) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut duplicates = self.duplicates.find().at(self.folder)?.peekable();
        let mut file = self.file.into_inner().map_err(io::Error::from).at(self.folder)?;
        file.rewind().at(self.folder)?;
        let mut file = BufReader::with_capacity(64 << 10, file);
        for number in 0..self.count {
            let fate = read_fate(&mut file).at(self.folder)?;
            let duplicate =
                duplicates.next_if(|it| !it.as_ref().is_ok_and(|it| it.number > number));
            take(match (fate, duplicate.transpose().at(self.folder)?) {
                (Fate::Row(row), Some(duplicate)) => {
                    let omission = Omission::new(&row.url, duplicate.reason)
                        .because(&duplicate.original)
                        .showing(row.content.text.as_deref().unwrap_or_default());
                    Fate::Omitted(Omission { file: row.content.file, ..omission })
                }
                (fate, _) => fate,
            })?;
        }
        Ok(())
    }
}

fn read_fate(file: &mut impl BufRead) -> io::Result<Fate> {
    let mut line = String::new();
    file.read_line(&mut line)?;
    let (mut fate, length) = serde_json::from_str(&line)?;
    if let (Fate::Row(row), Some(length)) = (&mut fate, length) {
        let mut text = vec![0; length];
        file.read_exact(&mut text)?;
        // The standard library validates non-Latin text so slowly that this is faster, even with its copy.
        row.content.text =
            Some(simdutf8::basic::from_utf8(&text).map_err(io::Error::other)?.to_owned());
    }
    Ok(fate)
}
