//! Sitemaps and feeds: XML, indexes, text, RSS, RDF and Atom, gzipped or not.

use std::borrow::Cow;
use std::io::Read;
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::rfc2822;
use jiff::tz::Offset;

use crate::rsl::{self, Contents, Rsl};
use crate::xml::{self, Element, Step};
use crate::{Limit, MAX_SITEMAP_BYTES, MAX_SITEMAP_ENTRIES, decode};

/// What a sitemap or a feed lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sitemap {
    /// In document order.
    pub entries: Vec<SitemapEntry>,
    /// The limit that kept the rest from being read.
    pub cut_at: Option<Limit>,
}

/// One URL of a sitemap or a feed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SitemapEntry {
    /// Trimmed, not resolved.
    pub loc: String,
    /// What it leads to.
    pub kind: EntryKind,
    /// When it last changed. A time without a zone is taken as UTC.
    pub lastmod: Option<Timestamp>,
    /// The RSL licence in its item of a feed.
    pub licence: Option<Arc<Rsl>>,
}

/// What an entry leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryKind {
    /// A page.
    Page,
    /// Another sitemap.
    Sitemap,
    /// A file attached to a feed's item.
    Enclosure,
}

/// Why a sitemap was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SitemapError {
    /// It is too large or too deep.
    #[error(transparent)]
    Limit(#[from] Limit),
    /// It is something else, such as an error page.
    #[error("not a sitemap, a feed or a list of URLs")]
    NotASitemap,
}

/// Reads a sitemap or a feed, whatever its label. What comes before broken markup counts.
pub fn read_sitemap(body: &[u8]) -> Result<Sitemap, SitemapError> {
    let sitemap = read_sitemap_up_to_limits(body)?;
    match sitemap.cut_at {
        Some(limit) => Err(limit.into()),
        None => Ok(sitemap),
    }
}

/// The same, but one that is past a limit gives the entries that come before it.
pub fn read_sitemap_up_to_limits(body: &[u8]) -> Result<Sitemap, SitemapError> {
    // Servers compress `.gz` files a second time.
    let (once, cut_outside) = gunzip(body);
    let (twice, cut_inside) = gunzip(&once);
    let is_too_large = once.len().max(twice.len()) > MAX_SITEMAP_BYTES;
    let text = decode(&twice[..twice.len().min(MAX_SITEMAP_BYTES)], Some("text/xml")).text;
    let mut reader =
        Entries { rsl_prefix: rsl::prefix_in(&text).map(str::to_owned), ..Entries::default() };
    let walked = xml::walk(&text, |step, element, parents| reader.visit(step, element, parents));
    let mut cut_at = is_too_large.then_some(Limit::SitemapSize);
    if reader.has_root {
        cut_at = walked.err().or(cut_at).or_else(|| reader.end_item().err());
        // An item that a limit has cut may have its licence beyond the cut.
        if reader.item.depth.is_some() {
            reader.entries.truncate(reader.item.first);
        }
    } else if !text.trim_start().starts_with('<') {
        let is_cut = cut_outside || cut_inside || is_too_large;
        let whole_lines = text.trim_end_matches(|it| is_cut && it != '\n');
        let lines = whole_lines.split(['\n', '\r']).map(str::trim);
        let mut urls = lines.filter(|line| is_web_url(line));
        cut_at = urls.try_for_each(|url| reader.push(url, EntryKind::Page)).err().or(cut_at);
    }
    if !reader.has_root && reader.entries.is_empty() {
        return Err(cut_at.map_or(SitemapError::NotASitemap, SitemapError::Limit));
    }
    Ok(Sitemap { entries: reader.entries, cut_at })
}

/// The unpacked bytes up to just past the limit, and whether the stream broke off.
fn gunzip(body: &[u8]) -> (Cow<'_, [u8]>, bool) {
    if !body.starts_with(&[0x1f, 0x8b]) {
        return (Cow::Borrowed(body), false);
    }
    let mut bytes = Vec::new();
    let mut bounded = MultiGzDecoder::new(body).take(MAX_SITEMAP_BYTES as u64 + 1);
    let is_cut = bounded.read_to_end(&mut bytes).is_err();
    (Cow::Owned(bytes), is_cut)
}

fn is_web_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    })
}

#[derive(Default)]
struct Entries {
    entries: Vec<SitemapEntry>,
    has_root: bool,
    is_feed: bool,
    rsl_prefix: Option<String>,
    item: Item,
}

/// What is known of the open `<url>`, `<sitemap>`, `<item>` or `<entry>`.
#[derive(Default)]
struct Item {
    /// The number of its ancestors.
    depth: Option<usize>,
    /// The index of its first entry.
    first: usize,
    /// The latest of its dates.
    changed: Option<Timestamp>,
    /// Its page, where it has no link.
    permalink: Option<String>,
    licence: Contents,
}

impl Entries {
    fn visit(&mut self, step: Step, element: &Element, parents: &[Element]) -> Result<(), Limit> {
        let is_any = |names: &[&str]| names.iter().any(|name| element.is(name));
        let items = if self.is_feed { ["item", "entry"] } else { ["url", "sitemap"] };
        if self.item.depth.is_some()
            && (self.item.licence.is_open() || self.starts_licence(element))
        {
            self.item.licence.visit(step, element, parents);
        }
        match (step, self.item.depth, parents.last()) {
            // The root may follow the warnings of the script that wrote it.
            (Step::Open, ..) if !self.has_root => {
                self.is_feed = is_any(&["rss", "feed"]) || element.is("rdf") && parents.is_empty();
                self.has_root = self.is_feed || is_any(&["urlset", "sitemapindex"]);
            }
            (Step::Open, None, _) if is_any(&items) => {
                self.item.depth = Some(parents.len());
                self.item.first = self.entries.len();
            }
            (Step::Close, Some(depth), _) if parents.len() <= depth => {
                // Some sites leave out the <loc>.
                if !self.is_feed && is_web_url(element.text()) {
                    self.push(element.text(), kind_of(element))?;
                }
                self.end_item()?;
            }
            (Step::Close, Some(depth), Some(item)) if parents.len() == depth + 1 => {
                self.field(element, item)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Atom and Media RSS have a `<content>` too.
    fn starts_licence(&self, element: &Element) -> bool {
        match self.rsl_prefix.as_deref() {
            None => false,
            Some("") => element.attribute("xmlns").is_some_and(|uri| uri.contains("rslstandard")),
            Some(prefix) => xml::split_name(element.name()).0 == prefix,
        }
    }

    fn field(&mut self, field: &Element, item: &Element) -> Result<(), Limit> {
        if field.is("loc") && !matches!(xml::split_name(field.name()).0, "image" | "video") {
            self.push(field.text(), kind_of(item))?;
        } else if ["lastmod", "pubDate", "updated", "published", "modified", "date"]
            .iter()
            .any(|it| field.is(it))
        {
            self.item.changed = self.item.changed.max(parse_date(field.text()));
        } else if self.is_feed && field.is("link") {
            let href = field.attribute("href");
            let href = href.as_deref().unwrap_or(field.text());
            match field.attribute("rel").as_deref() {
                None | Some("alternate") => self.push(href, EntryKind::Page)?,
                Some("enclosure") => self.push(href, EntryKind::Enclosure)?,
                Some(_) => {}
            }
        } else if self.is_feed && field.is("enclosure") {
            let url = field.attribute("url").or_else(|| field.attribute("resource"));
            self.push(&url.unwrap_or_default(), EntryKind::Enclosure)?;
        } else if field.is("guid")
            && is_web_url(field.text())
            && !field.attribute("isPermaLink").is_some_and(|it| it.eq_ignore_ascii_case("false"))
        {
            self.item.permalink = Some(field.text().to_owned());
        }
        Ok(())
    }

    fn end_item(&mut self) -> Result<(), Limit> {
        let Item { depth: Some(_), first, changed, permalink, licence } =
            std::mem::take(&mut self.item)
        else {
            return Ok(());
        };
        if let Some(permalink) = permalink
            && !self.entries[first..]
                .iter()
                .any(|it| it.kind == EntryKind::Page || it.loc == permalink)
        {
            self.push(&permalink, EntryKind::Page)?;
        }
        let licence = (!licence.found.is_empty())
            .then(|| Arc::new(Rsl { max_age_days: None, contents: licence.found }));
        for entry in &mut self.entries[first..] {
            entry.lastmod = changed;
            entry.licence.clone_from(&licence);
        }
        Ok(())
    }

    fn push(&mut self, loc: &str, kind: EntryKind) -> Result<(), Limit> {
        if loc.is_empty() {
            return Ok(());
        }
        if self.entries.len() == MAX_SITEMAP_ENTRIES {
            return Err(Limit::SitemapEntries);
        }
        self.entries.push(SitemapEntry { loc: loc.to_owned(), kind, lastmod: None, licence: None });
        Ok(())
    }
}

fn kind_of(item: &Element) -> EntryKind {
    if item.is("sitemap") { EntryKind::Sitemap } else { EntryKind::Page }
}

/// A W3C date-time, down to a bare year, or the date of an e-mail as RSS has it.
fn parse_date(text: &str) -> Option<Timestamp> {
    let in_utc = |text: &str| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let rss = rfc2822::DateTimeParser::new().relaxed_weekday(true);
    match text.len() {
        4 => in_utc(&format!("{text}-01-01")),
        7 => in_utc(&format!("{text}-01")),
        _ => text.parse().ok().or_else(|| in_utc(text)).or_else(|| rss.parse_timestamp(text).ok()),
    }
}
