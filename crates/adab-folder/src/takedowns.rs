//! `takedowns.jsonl`: what must never be fetched or released again (U12).

use adab_policy::{AsUrl, duplicate_key, host_of, record_id};
use foldhash::HashSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

/// What is taken down.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// One normalised URL.
    Url(Url),
    /// One record, by its id.
    Id(String),
    /// A host and its subdomains.
    Domain(String),
}

/// One line of the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Takedown {
    /// See [`FORMAT`](crate::FORMAT).
    pub format: u32,
    /// When it was asked for.
    pub time: Timestamp,
    /// What it covers.
    #[serde(flatten)]
    pub target: Target,
}

/// Takedowns, ready to be asked about URLs.
#[derive(Clone, Debug, Default)]
pub struct Takedowns {
    /// Duplicate keys, so that another spelling of a URL is covered too.
    urls: HashSet<String>,
    ids: HashSet<String>,
    domains: HashSet<String>,
}

impl Takedowns {
    /// Adds one, and returns whether it is new.
    pub fn add(&mut self, target: &Target) -> bool {
        match target {
            Target::Url(url) => self.urls.insert(duplicate_key(url).into_owned()),
            Target::Id(id) => self.ids.insert(id.clone()),
            Target::Domain(domain) => self.domains.insert(domain.clone()),
        }
    }

    /// Whether nothing is taken down.
    pub fn is_empty(&self) -> bool {
        self.urls.is_empty() && self.ids.is_empty() && self.domains.is_empty()
    }

    /// Whether the URL is taken down.
    pub fn covers(&self, url: &dyn AsUrl) -> bool {
        !self.is_empty()
            && (self.urls.contains(&*duplicate_key(url.parsed()))
                || self.ids.contains(&record_id(url.as_str()))
                || adab_policy::domains_of(host_of(url.sibling()))
                    .any(|domain| self.domains.contains(domain)))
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
