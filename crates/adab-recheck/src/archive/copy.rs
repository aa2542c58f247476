//! The last pass over an archive: the kept captures, and the records that go with them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use adab_folder::Line;
use adab_policy::sha256_hex;
use foldhash::{HashMap, HashSet};
use positioned_io::ReadAt;

use super::{Archive, Contents, Packing, Seen};
use crate::Error;
use crate::output::Drafts;
use crate::row::{KeptRows, key_of};

/// Where a row's record lies in a copy.
pub(super) struct Span {
    pub(super) row: u64,
    pub(super) offset: u64,
    pub(super) length: u64,
}

/// A file under `warc/`, and its rows in order.
pub(crate) struct Copied {
    pub(super) file: String,
    pub(super) spans: Vec<Span>,
}

impl Archive<'_> {
    /// Writes the copy, byte for byte where the archive is sound, and returns where the kept captures and their
    /// refined pages are.
    pub(crate) fn copy(
        &self,
        contents: &Contents,
        kept: &KeptRows,
        drafts: &mut Drafts<'_>,
    ) -> Result<[Copied; 2], Error> {
        let fates = fates(contents, kept);
        let data = drafts.path(self.name_of_copy())?;
        let is_verbatim = contents.is_sound && self.packing == Packing::Records;
        let mut spans = match is_verbatim {
            true => self.copy_bytes(&contents.seen, &fates, &data)?,
            false => self.write_anew(&contents.seen, &fates, &data)?,
        };

        // Other contents get another name, so the places that the log has once given never come to be wrong.
        let layout: Vec<_> = spans.iter().map(|span| (span.offset, span.length)).collect();
        let kept = contents.seen.iter().zip(&fates).filter_map(|(it, kept)| kept.then_some(it));
        let ids: Vec<_> =
            kept.clone().map(|it| (it.offset, it.url, it.refined.map(|it| it.1))).collect();
        let identity = format!("{:?} {layout:?} {ids:?}", self.shard.source);
        let name = format!("{}{}", Line::CAPTURES_PREFIX, &sha256_hex(identity.as_bytes())[..24]);
        let file = format!("{name}.warc.gz");
        if !spans.is_empty() {
            let members = drafts.unlisted_path(Path::new("warc").join(&file))?;
            if is_verbatim && !contents.is_gzip {
                spans = self.write_anew(&contents.seen, &fates, &members)?;
            } else if fs::hard_link(&data, &members).is_err() {
                fs::copy(&data, &members).map_err(Error::writing(&members))?;
            }
            drafts.spare_upload(&self.name_of_copy())?;
        }
        let refined = self.copy_refined(kept, format!("{name}-text.warc.gz"), drafts)?;
        Ok([Copied { file, spans }, refined])
    }

    fn copy_refined<'a>(
        &self,
        kept: impl Iterator<Item = &'a Seen>,
        file: String,
        drafts: &mut Drafts<'_>,
    ) -> Result<Copied, Error> {
        let pages: Vec<_> = kept.filter_map(|record| Some((record, record.refined?))).collect();
        let (Some(set_aside), [_, ..]) = (self.refined, &pages[..]) else {
            return Ok(Copied { file, spans: Vec::new() });
        };
        let to = drafts.unlisted_path(Path::new("warc").join(&file))?;
        let write = || -> io::Result<Vec<Span>> {
            let (mut out, mut spans, mut member) = (Copy::create(&to)?, Vec::new(), Vec::new());
            for (record, (offset, length)) in pages {
                member.resize(length as usize, 0);
                set_aside.read_exact_at(offset, &mut member)?;
                spans.extend(out.add(record, &member[..])?);
            }
            out.finish().map(|()| spans)
        };
        Ok(Copied { file, spans: write().map_err(Error::writing(&to))? })
    }

    /// ARC and WACZ files become WARC.
    fn name_of_copy(&self) -> PathBuf {
        let name = self.shard.name.to_string_lossy();
        let lower = name.to_ascii_lowercase();
        match [".arc", ".arc.gz", ".wacz", ".zip"].iter().any(|ending| lower.ends_with(ending)) {
            true => format!("{name}.warc.gz").into(),
            false => self.shard.name.clone(),
        }
    }

    fn copy_bytes(&self, seen: &[Seen], fates: &[bool], to: &Path) -> Result<Vec<Span>, Error> {
        let mut input = self.open()?;
        let mut write = || -> io::Result<Vec<Span>> {
            let (mut out, mut spans) = (Copy::create(to)?, Vec::new());
            input.seek_relative(seen.first().map_or(0, |first| first.offset as i64))?;
            for (index, (record, &is_kept)) in seen.iter().zip(fates).enumerate() {
                let length = seen.get(index + 1).map(|next| next.offset - record.offset);
                if is_kept {
                    spans.extend(out.add(record, input.by_ref().take(length.unwrap_or(u64::MAX)))?);
                } else {
                    input.seek_relative(length.unwrap_or(0) as i64)?;
                }
            }
            out.finish().map(|()| spans)
        };
        write().map_err(Error::writing(to))
    }

    /// Writes each kept record as a gzip member of its own.
    fn write_anew(&self, seen: &[Seen], fates: &[bool], to: &Path) -> Result<Vec<Span>, Error> {
        let records = self.records()?;
        let write = || -> io::Result<Vec<Span>> {
            let (mut out, mut spans, mut member) = (Copy::create(to)?, Vec::new(), Vec::new());
            for ((record, seen), &is_kept) in records.zip(seen).zip(fates) {
                if let Ok(record) = record
                    && is_kept
                    && record.block.len() as u64 == record.length
                {
                    member.clear();
                    record.write(&mut member);
                    spans.extend(out.add(seen, &member[..])?);
                }
            }
            out.finish().map(|()| spans)
        };
        write().map_err(Error::writing(to))
    }
}

struct Copy {
    file: BufWriter<File>,
    length: u64,
}

impl Copy {
    fn create(path: &Path) -> io::Result<Self> {
        Ok(Self { file: BufWriter::with_capacity(256 << 10, File::create(path)?), length: 0 })
    }

    /// Appends a record, and says where it lies if it is a row.
    fn add(&mut self, record: &Seen, mut bytes: impl Read) -> io::Result<Option<Span>> {
        let (offset, length) = (self.length, io::copy(&mut bytes, &mut self.file)?);
        self.length += length;
        Ok(record.row.map(|row| Span { row, offset, length }))
    }

    fn finish(mut self) -> io::Result<()> {
        self.file.flush()?;
        self.file.get_ref().sync_all()?;
        adab_io::uncache(self.file.get_ref(), self.length);
        Ok(())
    }
}

/// A companion goes with the captures of its URL that it is linked to, and failing those with all of its URL's.
/// A link to any dropped capture drops it.
fn fates(Contents { seen, alone, .. }: &Contents, kept: &KeptRows) -> Vec<bool> {
    let (mut dropped_ids, mut kept_ids) = (HashSet::default(), HashSet::default());
    let mut by_url: HashMap<u64, bool> =
        alone.iter().map(|&(url, row)| (url, kept.contains(row))).collect();
    for record in seen {
        let (Some(row), Some(url)) = (record.row, record.url) else { continue };
        *by_url.entry(url).or_insert(true) &= kept.contains(row);
        if kept.contains(row) {
            kept_ids.extend(record.ids.iter().map(|&id| key_of((id, url))));
        } else {
            dropped_ids.extend(record.ids.iter().copied());
        }
    }
    let of_companion = |record: &Seen| {
        let is_allowed = record.url.is_none_or(|url| {
            by_url.get(&url) == Some(&true)
                || record.ids.iter().any(|&id| kept_ids.contains(&key_of((id, url))))
        });
        is_allowed && !record.ids.iter().any(|id| dropped_ids.contains(id))
    };
    seen.iter()
        .map(|record| record.row.map_or_else(|| of_companion(record), |row| kept.contains(row)))
        .collect()
}
