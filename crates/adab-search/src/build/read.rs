//! Reads pages from the archive into the index, on every core.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use adab_extract::{Extract, Link};
use adab_folder::{Archive, Usable};
use adab_policy::{host_of, normalise};
use foldhash::HashMap;
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use tantivy::TantivyDocument;
use url::{Position, Url};

use super::latest::Page;
use super::quality;
use super::writer::{Writer, threads};
use crate::Region;
use crate::attributes::{Attributes, Outlink, Outlinks, Reading, target_of};
use crate::error::Result;
use crate::schema::FIELDS;
use crate::words::{Cut, Stemmer, marked, names};

/// The most of a page's text that is indexed.
const LONGEST_TEXT_BYTES: usize = 4 << 20;
const LONGEST_TITLE_CHARS: usize = 1000;
/// The most text that waits in memory for tantivy, whose own queue counts only documents.
const BATCH_BYTES: usize = 256 << 20;
const TEXTS_FOR_A_TARGET: usize = 3;

/// Indexes the pages' texts and returns their attributes. A page whose record was erased has neither.
pub(super) fn pages(
    usable: &Usable<'_>,
    pages: Vec<(u64, Page)>,
    writer: &mut Writer<'_>,
    unreadable: &mut Vec<String>,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Vec<(u64, Attributes)>> {
    let (total, done) = (pages.len(), AtomicUsize::new(0));
    let waiting = Mutex::new(pages.into_iter());
    let (all_attributes, unreadable) = (Mutex::new(Vec::new()), Mutex::new(unreadable));
    while done.load(Relaxed) < total {
        let batch = AtomicUsize::new(0);
        let work = || -> Result<()> {
            let mut archive = usable.output().archive();
            while batch.load(Relaxed) < BATCH_BYTES {
                let Some((key, page)) = waiting.lock().next() else { break };
                let text = Text::read(usable, &page, &mut archive).unwrap_or_else(|error| {
                    unreadable.lock().push(format!("{}: {error}", page.record.url));
                    Some(Text { version: None, ..Text::unread(&page) })
                });
                if let Some(text) = text {
                    batch.fetch_add(text.extract.text.len(), Relaxed);
                    let reading = text.reading(&page);
                    writer.add(text.to_document(
                        key,
                        &page.record.url,
                        Stemmer::of(reading.language),
                    ))?;
                    all_attributes.lock().push((key, page.into_attributes(reading)));
                }
                progress(done.fetch_add(1, Relaxed) + 1, total);
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..threads()).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        writer.end_segments()?;
    }
    Ok(all_attributes.into_inner())
}

/// What may be used of a page.
struct Text {
    extract: Extract,
    /// The size of its HTML, where that was read.
    bytes: Option<usize>,
    version: Option<i64>,
}

impl Text {
    fn unread(page: &Page) -> Self {
        let extract = Extract { title: page.record.entry.line.title.clone(), ..Extract::default() };
        Self { extract, bytes: None, version: Some(page.version) }
    }

    fn read(usable: &Usable<'_>, page: &Page, archive: &mut Archive) -> Result<Option<Self>> {
        Ok(usable.read(&page.record, archive)?.ok().map(|content| Self::of(page, content)))
    }

    fn of(page: &Page, content: adab_folder::Reading) -> Self {
        let mut text = Self::unread(page);
        text.bytes = content.html_bytes;
        text.extract = content.extract.unwrap_or(text.extract);
        let Extract { text: body, description, title, .. } = &mut text.extract;
        body.truncate(body.floor_char_boundary(LONGEST_TEXT_BYTES));
        if let Some(description) = description.take().filter(|it| !body.contains(it)) {
            body.extend([if body.is_empty() { "" } else { "\n" }, &description]);
        }
        *title = title.take().map(|title| title.chars().take(LONGEST_TITLE_CHARS).collect());
        text
    }

    fn reading(&self, page: &Page) -> Reading {
        let Extract { text, title, declared_language, links, .. } = &self.extract;
        let declared = declared_language.as_deref();
        let sample = if text.is_empty() { title.as_deref().unwrap_or_default() } else { text };
        let language = adab_extract::language(sample, declared).and_then(|tag| tag.parse().ok());
        let quality = |bytes| quality::of(&self.extract, &page.record.url, language, bytes);
        Reading {
            version: self.version,
            has_text: !text.is_empty(),
            quality: self.bytes.map_or(quality::UNKNOWN, quality),
            language,
            region: Region::of_page(host_of(&page.record.url), declared),
            outlinks: if page.nofollow {
                Outlinks::default()
            } else {
                outlinks(links, &page.record.url)
            },
        }
    }

    fn to_document(&self, key: u64, url: &Url, stemmer: Stemmer) -> TantivyDocument {
        let (Extract { text, title, headings, .. }, fields) = (&self.extract, &*FIELDS);
        let address = percent_decode_str(&url[Position::BeforeHost..]).decode_utf8_lossy();
        let (mut document, stems) = (TantivyDocument::new(), Cut::Stems(stemmer));
        document.add_u64(fields.key, key);
        document.add_text(fields.shown_url, url);
        document.add_text(fields.address, marked(stems, &address));
        if let Some(title) = title {
            document.add_text(fields.shown_title, title);
            document.add_text(fields.title, marked(stems, title));
            document.add_text(fields.spelling, marked(Cut::Unstemmed, title));
            document.add_text(fields.wording, marked(Cut::Wording, title));
            for name in names(title) {
                document.add_text(fields.wording, marked(Cut::Whole, &name));
            }
        }
        document.add_text(fields.headings, marked(stems, &headings.join("\n")));
        document.add_text(fields.shown_body, text);
        document.add_text(fields.body, marked(stems, text));
        document.add_text(fields.wording, marked(Cut::Wording, text));
        document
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
