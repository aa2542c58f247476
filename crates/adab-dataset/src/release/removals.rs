//! Why each row of the last release is missing from this one.

use std::io;
use std::iter::Peekable;
use std::path::Path;

use adab_folder::Usable;
use adab_io::Sorter;
use adab_policy::record_id;

use super::omitted::name_of;
use super::{LeftOut, key};
use crate::Error;
use crate::error::At;

/// A page's id, and the reason that it has no row, as `changes.tsv` gives it.
type Removal = ([u8; 16], String);

/// The reasons for which pages have no row. A first release notes none.
pub(super) struct Removals<'a> {
    scratch: &'a Path,
    noted: Option<Sorter<Removal>>,
}

/// Those reasons, for asking in the order of the ids.
pub(super) struct Reasons(Peekable<Box<dyn Iterator<Item = io::Result<Removal>>>>);

impl<'a> Removals<'a> {
    pub(super) fn new(scratch: &'a Path, has_previous: bool) -> Self {
        Self { scratch, noted: has_previous.then(|| Sorter::spilling_to(scratch.to_owned())) }
    }

    /// Notes a record that this release leaves out.
    pub(super) fn leave_out(&mut self, id: &str, reason: LeftOut) -> Result<(), Error> {
        let Some(noted) = &mut self.noted else { return Ok(()) };
        noted.add(key(id).map(|id| (id, name_of(reason)))).at(self.scratch)
    }

    /// Notes the pages that are no longer records.
    pub(super) fn add_absent(&mut self, usable: &Usable<'_>) -> Result<(), Error> {
        let Some(noted) = &mut self.noted else { return Ok(()) };
        for absent in usable.absent()? {
            let (line, removal) = absent?;
            let id = key(&record_id(&line.url));
            noted.add(id.map(|id| (id, removal.to_string()))).at(self.scratch)?;
        }
        Ok(())
    }

    pub(super) fn reasons(self) -> Reasons {
        let sorted: Box<dyn Iterator<Item = _>> = Box::new(self.noted.unwrap_or_default().sorted());
        Reasons(sorted.peekable())
    }
}

impl Reasons {
    /// `None` where the crawl does not know the page.
    pub(super) fn of(&mut self, wanted: &[u8; 16]) -> io::Result<Option<String>> {
        let is_due = |next: &io::Result<Removal>| !next.as_ref().is_ok_and(|it| it.0 > *wanted);
        while let Some((id, reason)) = self.0.next_if(is_due).transpose()? {
            if id == *wanted {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }
}
