//! Takes the fingerprints of an archive's refused pages, so that their text can be kept out of others (U17).

use std::io::{Seek, SeekFrom};

use adab_extract::Source;
use adab_folder::{Content, Fingerprints};
use adab_policy::parse_url;
use adab_warc::{Reader, Record};

use super::{Archive, Captures, Contents, Seen};
use crate::Error;

impl Archive<'_> {
    /// Reads the refused captures again, since the first pass could not know what today's rules refuse.
    pub(crate) fn fingerprint(
        &self,
        contents: &Contents,
        captures: &Captures,
    ) -> Result<(), Error> {
        let wanted = |seen: &Seen| seen.row.filter(|&row| captures.wants_fingerprints(row));
        let add = |row, record: &Record| {
            captures.add_fingerprints(row, of_record(record)).map_err(Error::writing(self.scratch))
        };
        if contents.seen.iter().find_map(wanted).is_none() {
            return Ok(());
        }
        if !contents.is_sound {
            for (record, seen) in self.records()?.zip(&contents.seen) {
                if let (Ok(record), Some(row)) = (record, wanted(seen)) {
                    add(row, &record)?;
                }
            }
            return Ok(());
        }
        let failed = |cause: &dyn std::fmt::Display| Error::in_file(&self.shard.path, cause);
        let mut input = self.open()?;
        for seen in &contents.seen {
            let Some(row) = wanted(seen) else { continue };
            input.seek(SeekFrom::Start(seen.offset)).map_err(|cause| failed(&cause))?;
            let read = Reader::new(&mut input).and_then(|mut reader| reader.next().transpose());
            let record = read.map_err(|cause| failed(&cause))?;
            add(row, &record.ok_or_else(|| failed(&"it has become shorter"))?)?;
        }
        Ok(())
    }
}

fn of_record(record: &Record) -> Option<Fingerprints> {
    let (url, content) = (parse_url(record.target()?).ok()?, Content::of(record).ok()?);
    let source = Source {
        url: url.as_str(),
        content_type: content.content_type(),
        body: &content.body,
        rendered: None,
    };
    Fingerprints::of_source(&source, &url)
}
