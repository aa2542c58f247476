//! Reads pages from the archive into the index, on every core.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use adab_extract::{Extract, Link};
use adab_folder::{Archive, Usable, Withheld};
use adab_policy::{host_of, normalise};
use foldhash::HashMap;
use parking_lot::Mutex;
use url::Url;

use super::document::Text;
use super::latest::Page;
use super::writer::{Writer, threads};
use super::{copies, quality};
use crate::Region;
use crate::attributes::{Attributes, Outlink, Outlinks, Reading, target_of};
use crate::error::Result;
use crate::words::Stemmer;

/// The most of a page's text that is indexed.
const LONGEST_TEXT_BYTES: usize = 4 << 20;
const LONGEST_TITLE_CHARS: usize = 1000;
const TEXTS_FOR_A_TARGET: usize = 20;

/// Indexes the pages' texts and returns their attributes. A page whose record was erased has neither.
pub(super) fn pages(
    usable: &Usable<'_>,
    pages: Vec<(u64, Page)>,
    writer: &Writer<'_>,
    unreadable: &mut Vec<String>,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Vec<(u64, Attributes)>> {
    let (total, done) = (pages.len(), AtomicUsize::new(0));
    let waiting = Mutex::new(pages.into_iter());
    let (all_attributes, unreadable) = (Mutex::new(Vec::new()), Mutex::new(unreadable));
    adab_io::on_threads(threads(), || -> Result<()> {
        let mut archive = usable.output().archive();
        loop {
            let Some((key, page)) = waiting.lock().next() else { return Ok(()) };
            let read = Read::from_archive(usable, &page, &mut archive).unwrap_or_else(|error| {
                unreadable.lock().push(format!("{}: {error}", page.record.url));
                Some(Read { version: None, ..Read::unread(&page) })
            });
            if let Some(read) = read {
                let reading = read.reading(&page);
                let stemmer = Stemmer::of(reading.language);
                writer.add(read.text.to_document(key, &page.record.url, stemmer))?;
                if let Ok(Some(extract)) = read.for_answers {
                    let text = Text { extract, is_for_answers: true, ..read.text };
                    writer.add(text.to_document(key, &page.record.url, stemmer))?;
                }
                all_attributes.lock().push((key, page.into_attributes(reading)));
            }
            progress(done.fetch_add(1, Relaxed) + 1, total);
        }
    })?;
    Ok(all_attributes.into_inner())
}

/// What came of reading a page.
struct Read {
    text: Text,
    /// What answers may use of it, where that is not all.
    for_answers: std::result::Result<Option<Extract>, Withheld>,
    /// The size of its HTML, where that was read.
    bytes: Option<usize>,
    version: Option<i64>,
}

impl Read {
    fn unread(page: &Page) -> Self {
        let line = &page.record.entry.line;
        let extract = Extract {
            title: line.title.clone(),
            full_title: line.title.clone(),
            ..Extract::default()
        };
        let date = line.fetched_at.unwrap_or(line.time).strftime("%F").to_string();
        let text = Text { extract, lacks_title: false, is_for_answers: false, date, license: None };
        Self { text, for_answers: Ok(None), bytes: None, version: Some(page.version) }
    }

    fn from_archive(
        usable: &Usable<'_>,
        page: &Page,
        archive: &mut Archive,
    ) -> Result<Option<Self>> {
        let Ok(content) = usable.read(&page.record, archive)? else { return Ok(None) };
        let mut read = Self::of(page, content);
        if page.terms.ai_input {
            read.for_answers =
                usable.cut_for_answers(&read.text.extract, &page.record.url, archive);
        }
        Ok(Some(read))
    }

    fn of(page: &Page, content: adab_folder::Reading) -> Self {
        let unread = Self::unread(page);
        let Some(mut extract) = content.extract else { return unread };
        let Extract { text: body, description, full_title, .. } = &mut extract;
        body.truncate(body.floor_char_boundary(LONGEST_TEXT_BYTES));
        if let Some(description) = description.take().filter(|it| !body.contains(it)) {
            body.extend([if body.is_empty() { "" } else { "\n" }, &description]);
        }
        *full_title =
            full_title.take().map(|title| title.chars().take(LONGEST_TITLE_CHARS).collect());
        let text = Text {
            lacks_title: page.record.entry.line.title.is_none(),
            is_for_answers: false,
            date: extract.published.take().unwrap_or(unread.text.date),
            license: content.license.map(|license| license.as_str().to_owned()),
            extract,
        };
        Self { text, for_answers: Ok(None), bytes: content.html_bytes, version: unread.version }
    }

    fn reading(&self, page: &Page) -> Reading {
        let (extract, url) = (&self.text.extract, &page.record.url);
        let Extract { text, title, declared_language, links, .. } = extract;
        let declared = declared_language.as_deref();
        let sample = if text.is_empty() { title.as_deref().unwrap_or_default() } else { text };
        let language = adab_extract::language(sample, declared).and_then(|tag| tag.parse().ok());
        Reading {
            version: self.version,
            has_text: !text.is_empty(),
            refuses_answers: self.for_answers.is_err(),
            quality: self.bytes.map_or(quality::UNKNOWN, |bytes| quality::of(extract, bytes)),
            listing: quality::listing(extract),
            release_notes: quality::release_notes(extract),
            untranslated_into: quality::untranslated_into(extract, url, language),
            copy_keys: copies::keys(extract, url.as_str()),
            language,
            region: Region::of_page(host_of(url), declared),
            outlinks: if page.nofollow { Outlinks::default() } else { outlinks(links, url) },
        }
    }
}

/// The links that may be followed (U9). Only a page's first link to a target has any weight.
fn outlinks(links: &[Link], from: &Url) -> Outlinks {
    let mut by_url: Vec<&Link> = links.iter().filter(|link| !link.nofollow).collect();
    by_url.sort_by_key(|link| &link.url);
    let (mut outlinks, mut seen) = (Outlinks::default(), HashMap::default());
    for links in by_url.chunk_by(|a, b| a.url == b.url) {
        let Some(url) = Url::parse(&links[0].url).ok().and_then(normalise) else { continue };
        let in_main_text = links.iter().any(|link| link.in_main_text);
        let weight =
            if in_main_text { 2 } else { 1 } * if url.host() == from.host() { 1 } else { 3 };
        let target = target_of(&url);
        let texts: &mut Vec<&str> = seen.entry(target).or_default();
        for Link { text, .. } in links {
            if texts.len() < TEXTS_FOR_A_TARGET && !texts.contains(&&**text) {
                outlinks.push(Outlink {
                    target,
                    weight: if texts.is_empty() { weight } else { 0 },
                    text,
                });
                texts.push(text);
            }
        }
    }
    outlinks
}
