//! One record's row.

use std::path::Path;

use adab_folder::{Archive, Line, Record, Usable};
use adab_policy::{Verdict, record_id};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::annotations::Annotations;
use super::columns::{self, Part};
use super::content::{self, Reading};
use super::filter::Filter;
use super::{LeftOut, Release};
use crate::Error;

pub(super) struct Row {
    pub(super) id: String,
    pub(super) line: Line,
    pub(super) verdict: Verdict,
    /// Empty unless the verdict is `fetch`.
    pub(super) reading: Reading,
    /// The path of its copy in the release.
    pub(super) file: Option<String>,
    /// A value for each annotation column.
    pub(super) annotations: Vec<Value>,
    /// Which rows of the annotation tables those came from.
    pub(super) joined: Vec<usize>,
    /// The hash of its content and annotations, and that of its provenance.
    pub(super) digests: [[u8; 32]; 2],
}

impl Row {
    /// A value for each column.
    pub(super) fn into_values(self) -> Vec<Value> {
        let mut values: Vec<Value> =
            columns::values(&self).map(|(_, value)| value.into()).collect();
        values.extend(self.annotations);
        values
    }

    fn seal(&mut self, annotations: &Annotations) {
        let (mut content, mut provenance) = (Sha256::new(), Sha256::new());
        for (part, value) in columns::values(self) {
            let hash = if part == Part::Provenance { &mut provenance } else { &mut content };
            hash.update(value.as_ref().map_or(u64::MAX, |text| text.len() as u64).to_le_bytes());
            hash.update(value.as_deref().unwrap_or_default());
        }
        for (column, value) in annotations.columns().iter().zip(&self.annotations) {
            if !value.is_null() {
                content.update(serde_json::json!([column.name, value]).to_string());
            }
        }
        self.digests = [content, provenance].map(|hash| hash.finalize().into());
    }
}

/// Makes rows, on any thread.
pub(super) struct Rows<'a> {
    pub(super) usable: &'a Usable<'a>,
    pub(super) release: &'a Release,
    pub(super) filter: &'a Filter,
    pub(super) annotations: &'a Annotations,
    /// Where the release is being written.
    pub(super) folder: &'a Path,
}

impl Rows<'_> {
    pub(super) fn make(
        &self,
        archive: &mut Archive,
        (record, is_duplicate): (Record, bool),
    ) -> Result<Result<Row, LeftOut>, Error> {
        let verdict = match record.verdict {
            Ok(_) if is_duplicate => return Ok(Err(LeftOut::Duplicate)),
            Ok(verdict) => verdict,
            Err(withheld) => return Ok(Err(withheld.into())),
        };
        let mut reading = match self.usable.read(&record, archive)? {
            Ok(content) => Reading::of(&record, content),
            Err(withheld) => return Ok(Err(withheld.into())),
        };
        if let Some(reason) = self.filter.objection(&reading) {
            return Ok(Err(reason));
        }
        let file = match reading.original.take() {
            Some(original) if self.release.copy_files => {
                Some(content::copy(&original, &record, self.folder)?)
            }
            _ => None,
        };
        let (annotations, joined) = self.annotations.of(&record.url);
        let mut row = Row {
            id: record_id(&record.entry.line.url),
            line: record.entry.line,
            verdict,
            reading,
            file,
            annotations,
            joined,
            digests: Default::default(),
        };
        row.seal(self.annotations);
        Ok(Ok(row))
    }
}
