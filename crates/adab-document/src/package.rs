//! The ZIP file around a DOCX or an EPUB.

use std::io::Read;

use adab_scan::xml::{Element, Step, walk};
use flate2::read::DeflateDecoder;
use foldhash::HashMap;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use crate::{MAX_UNPACKED_BYTES, NoText};

pub(crate) const SIGNATURE: &[u8] = b"PK\x03\x04";

pub(crate) struct Package<'a> {
    archive: ZipSliceArchive<&'a [u8]>,
    parts: HashMap<Vec<u8>, (ZipArchiveEntryWayfinder, CompressionMethod)>,
    /// How many more bytes may be unpacked.
    budget: u64,
}

impl<'a> Package<'a> {
    pub fn open(file: &'a [u8]) -> Option<Self> {
        let archive = ZipArchive::from_slice(file).ok()?;
        let parts = archive.entries().map_while(Result::ok).map(|entry| {
            (entry.file_path().as_ref().to_vec(), (entry.wayfinder(), entry.compression_method()))
        });
        Some(Self { parts: parts.collect(), archive, budget: MAX_UNPACKED_BYTES })
    }

    pub fn has(&self, name: &str) -> bool {
        self.parts.contains_key(name.as_bytes())
    }

    /// A part's text. A part that is missing has none.
    pub fn text(&mut self, name: &str) -> Result<String, NoText> {
        let Some(&(place, method)) = self.parts.get(name.as_bytes()) else {
            return Ok(String::new());
        };
        let stored = self.archive.get_entry(place).or(Err(NoText::Damaged))?.data();
        let reader: Box<dyn Read> = match method {
            CompressionMethod::STORE => Box::new(stored),
            _ => Box::new(DeflateDecoder::new(stored)),
        };
        let mut bytes = Vec::new();
        reader.take(self.budget + 1).read_to_end(&mut bytes).or(Err(NoText::Damaged))?;
        // Entries may overlap, so what is read counts as well as what it unpacks to.
        let cost = bytes.len().max(stored.len()) as u64;
        self.budget = self.budget.checked_sub(cost).ok_or(NoText::TooLarge)?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// Calls `visit` as each element of a part opens and closes, with its ancestors.
    pub fn walk(
        &mut self,
        name: &str,
        mut visit: impl FnMut(Step, &Element<'_>, &[Element<'_>]),
    ) -> Result<(), NoText> {
        let xml = self.text(name)?;
        let walked = walk(&xml, |step, element, ancestors| {
            visit(step, element, ancestors);
            Ok(())
        });
        walked.map(drop).or(Err(NoText::Damaged))
    }
}
