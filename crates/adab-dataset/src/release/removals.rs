//! Why each row of the last release is missing from this one.

use adab_folder::{Removal, Usable};
use adab_policy::record_id;
use foldhash::HashMap;

use super::omitted::name_of;
use super::{LeftOut, key};
use crate::Error;

/// The reasons for which pages have no row, by their ids.
#[derive(Default)]
pub(super) struct Removals(HashMap<[u8; 16], Reason>);

#[derive(Clone, Copy)]
enum Reason {
    LeftOut(LeftOut),
    Absent(Removal),
}

impl Removals {
    /// Notes a record that this release leaves out.
    pub(super) fn leave_out(&mut self, id: &str, reason: LeftOut) {
        self.0.extend(key(id).map(|id| (id, Reason::LeftOut(reason))));
    }

    /// Notes the pages that are no longer records, among those that had a row.
    pub(super) fn add_absent(
        &mut self,
        usable: &Usable<'_>,
        had_row: impl Fn(&[u8; 16]) -> bool,
    ) -> Result<(), Error> {
        for absent in usable.absent()? {
            let (line, removal) = absent?;
            let id = key(&record_id(&line.url)).filter(&had_row);
            self.0.extend(id.map(|id| (id, Reason::Absent(removal))));
        }
        Ok(())
    }

    /// Whether no reason has been noted for any page.
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The reason as `changes.tsv` gives it.
    pub(super) fn reason(&self, id: &[u8; 16]) -> String {
        match self.0.get(id) {
            Some(Reason::Absent(removal)) => removal.to_string(),
            Some(Reason::LeftOut(reason)) => name_of(reason),
            None => "not_in_crawl".to_owned(),
        }
    }
}
