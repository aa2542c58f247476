//! `takedowns.jsonl`: what must never be fetched or released again (U12).

use std::sync::{Arc, OnceLock};

use adab_policy::{AsUrl, domains_of, duplicate_key, host_of, record_id};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::folders_of;
use crate::{Fingerprints, Line, Place, RefusedText, page_key, site_of};

/// What is taken down.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// One normalised URL, as release 0.1.0 took pages down.
    Url(Url),
    /// A page under all its [spellings](page_key).
    Page(Url),
    /// A folder, and every page below it.
    Prefix(Url),
    /// One record, by its id.
    Id(String),
    /// A host and its subdomains.
    Domain(String),
    /// One version of another page, such as a feed, that held the text. That page may be fetched again.
    Record(Place),
    /// The text of a page that is taken down, which stays out of its site's other pages (U17).
    Text(Box<PageText>),
}

/// What is left of a page's text once it is erased.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PageText {
    /// The page.
    pub url: Url,
    /// The fingerprints of one of its versions.
    pub fingerprints: Fingerprints,
    /// The positions of those that its site repeated on most pages when it was taken down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spared: Vec<usize>,
}

impl PageText {
    /// All of a page's text.
    pub fn new(url: Url, fingerprints: Fingerprints) -> Self {
        Self { url, fingerprints, spared: Vec::new() }
    }
}

/// One line of the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Takedown {
    /// See [`Takedown::FORMAT`].
    pub format: u32,
    /// When it was asked for.
    pub time: Timestamp,
    /// What it covers.
    #[serde(flatten)]
    pub target: Target,
}

impl Takedown {
    /// The version of a line. Version 1 had only URLs, ids and domains, and came with no fingerprints.
    pub const FORMAT: u32 = 2;
}

/// Takedowns, ready to be asked about URLs.
#[derive(Clone, Debug, Default)]
pub struct Takedowns {
    /// Duplicate keys, so that another spelling of a URL is covered too.
    urls: HashSet<String>,
    ids: HashSet<String>,
    domains: HashSet<String>,
    pages: HashSet<String>,
    prefixes: HashSet<String>,
    /// They are kept without their hashes, which a CDXJ index does not have.
    records: HashSet<Place>,
    /// By site.
    texts: HashMap<String, SiteTexts>,
}

#[derive(Clone, Debug, Default)]
struct SiteTexts {
    pages: HashSet<PageText>,
    joined: OnceLock<Arc<RefusedText>>,
}

impl Takedowns {
    /// Adds one, and returns whether it is new.
    pub fn add(&mut self, target: &Target) -> bool {
        match target {
            Target::Url(url) => self.urls.insert(duplicate_key(url).into_owned()),
            Target::Page(url) => self.pages.insert(page_key(url)),
            Target::Prefix(url) => self.prefixes.insert(page_key(url)),
            Target::Record(place) => self.records.insert(place.without_hash()),
            Target::Text(text) => {
                let site = self.texts.entry(site_of(host_of(&text.url)).to_owned()).or_default();
                site.joined.take();
                site.pages.insert((**text).clone())
            }
            Target::Id(id) => self.ids.insert(id.clone()),
            Target::Domain(domain) => self.domains.insert(domain.clone()),
        }
    }

    /// Whether nothing is taken down.
    pub fn is_empty(&self) -> bool {
        [&self.urls, &self.ids, &self.domains, &self.pages, &self.prefixes]
            .iter()
            .all(|set| set.is_empty())
    }

    /// Whether the URL is taken down.
    pub fn covers(&self, url: &dyn AsUrl) -> bool {
        if self.is_empty() {
            return false;
        }
        let key = page_key(url.parsed());
        self.pages.contains(&key)
            || folders_of(&key).any(|folder| self.prefixes.contains(folder))
            || self.urls.contains(&*duplicate_key(url.parsed()))
            || (!self.ids.is_empty() && self.ids.contains(&record_id(url.as_str())))
            || domains_of(host_of(url.sibling())).any(|domain| self.domains.contains(domain))
    }

    /// Whether all of a host's site is taken down.
    pub fn covers_site_of(&self, host: &str) -> bool {
        domains_of(site_of(host)).any(|domain| self.domains.contains(domain))
    }

    /// Whether the record at a place is erased for holding the text of a page that is taken down.
    pub fn covers_record(&self, place: &Place) -> bool {
        !self.records.is_empty() && self.records.contains(&place.without_hash())
    }

    /// Whether the line's content is erased, for its URL or for the text that it held.
    pub fn covers_line(&self, line: &Line) -> bool {
        line.warc.as_ref().is_some_and(|place| self.covers_record(place))
            || (!self.is_empty() && Url::parse(&line.url).is_ok_and(|url| self.covers(&url)))
    }

    /// The fingerprints of the pages that are erased.
    pub fn texts(&self) -> impl Iterator<Item = &PageText> {
        self.texts.values().flat_map(|site| &site.pages)
    }

    /// The text that must not come back into the archive from a host, if there is any.
    pub fn erased_text(&self, host: &str) -> Option<Arc<RefusedText>> {
        if self.texts.is_empty() {
            return None;
        }
        let site = self.texts.get(site_of(host))?;
        let join = || {
            let mut text = RefusedText::default();
            for page in &site.pages {
                text.add_except(&page.fingerprints, &page.spared, true);
            }
            Arc::new(text)
        };
        Some(site.joined.get_or_init(join).clone())
    }
}

impl<'a> FromIterator<&'a Target> for Takedowns {
    fn from_iter<I: IntoIterator<Item = &'a Target>>(targets: I) -> Self {
        let mut takedowns = Self::default();
        for target in targets {
            takedowns.add(target);
        }
        takedowns
    }
}
