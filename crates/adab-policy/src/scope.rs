//! Where links may lead: the seeds' surroundings, less what the operator blocks.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use url::{Host, Position, Url};

use crate::urls::with_normal_escapes;
use crate::{
    AsUrl, UrlError, domains_of, duplicate_key, fingerprint, host_of, parse_host, parse_url,
};

/// How far from a seed its links and sitemap entries may lead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    /// The seed's host, under the seed's folder
    #[default]
    Prefix,
    /// The seed's host
    Host,
    /// The seed's registrable domain, with its subdomains
    Domain,
    /// Anywhere
    Any,
}

/// The union of every seed's surroundings, as fingerprints, so that millions of seeds fit in memory.
#[derive(Debug, Default)]
pub struct Roots {
    scope: Scope,
    recent: HashSet<i64>,
    /// Sorted runs of earlier ones, which take half the memory of a set.
    runs: Vec<Box<[i64]>>,
}

impl Roots {
    const RUN: usize = 900_000;

    /// No seeds yet.
    pub fn new(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    /// How many roots there are. It only grows.
    pub fn count(&self) -> usize {
        self.recent.len() + self.runs.len() * Self::RUN
    }

    /// Adds roots that [`Roots::add_seed`] returned earlier.
    pub fn restore(&mut self, roots: impl IntoIterator<Item = i64>) {
        roots.into_iter().for_each(|root| _ = self.insert(root));
    }

    fn insert(&mut self, root: i64) -> bool {
        let is_new = self.recent.insert(root);
        if self.recent.len() == Self::RUN {
            let mut run: Box<[i64]> = self.recent.drain().collect();
            run.sort_unstable();
            self.runs.push(run);
        }
        is_new
    }

    fn holds(&self, root: i64) -> bool {
        self.recent.contains(&root) || self.runs.iter().any(|run| run.binary_search(&root).is_ok())
    }

    /// Brings a seed's surroundings in. Returns the root to store, unless it was added lately.
    pub fn add_seed(&mut self, seed: &Url) -> Option<i64> {
        let root = fingerprint(self.places(seed)?.last()?);
        self.insert(root).then_some(root)
    }

    /// Brings in the place that a seed redirects to. The seed's folder is kept where the target lies under it.
    pub fn add_redirected_seed(&mut self, seed: &Url, target: &Url) -> Option<i64> {
        let folder = &seed.path()[..=seed.path().rfind('/')?];
        let mut moved = target.clone();
        if target.path().starts_with(folder) {
            moved.set_path(folder);
        }
        self.add_seed(&moved)
    }

    /// Whether the URL is near some seed.
    pub fn contains(&self, url: &Url) -> bool {
        self.places(url)
            .is_none_or(|places| places.iter().any(|place| self.holds(fingerprint(place))))
    }

    /// The places that hold a URL, widest first, or `None` where the scope has no bounds.
    fn places(&self, url: &Url) -> Option<Places> {
        let host = host_of(url);
        let place = match (self.scope, url.host()) {
            (Scope::Any, _) => return None,
            (Scope::Prefix, _) => format!("{host}{}", with_normal_escapes(url.path())),
            (Scope::Domain, Some(Host::Domain(_))) => {
                format!(".{}/", psl::domain_str(host).unwrap_or(host))
            }
            (Scope::Host | Scope::Domain, _) => format!("{host}/"),
        };
        Some(Places(place))
    }
}

/// A host and path, each of whose folders is a place.
struct Places(String);

impl Places {
    fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.match_indices('/').map(|(slash, _)| &self.0[..=slash])
    }

    fn last(&self) -> Option<&str> {
        self.iter().next_back()
    }
}

/// Domains, with their subdomains, and URLs that are never requested.
#[derive(Clone, Debug, Default)]
pub struct Blocklist {
    domains: HashSet<String>,
    /// Without their scheme, since a page that must not be fetched is the same page over http and https.
    urls: HashSet<String>,
}

impl Blocklist {
    /// Adds a domain (`example.org`, `*.example.org`) or a URL. A URL that ends in `/` covers what lies under it.
    pub fn add(&mut self, entry: &str) -> Result<(), UrlError> {
        // Block lists are often published as hosts files.
        let entry =
            entry.split(" #").next().and_then(|entry| entry.split("\t#").next()).unwrap_or(entry);
        let entry = match entry.split_once([' ', '\t']) {
            Some(("0.0.0.0" | "127.0.0.1", name)) => name.trim(),
            _ => entry.trim(),
        };
        let entry = entry.strip_prefix("*.").or(entry.strip_prefix('.')).unwrap_or(entry);
        if entry.contains('/') {
            self.urls.insert(without_scheme(&parse_url(entry)?));
        } else {
            self.domains.insert(parse_host(entry)?);
        }
        Ok(())
    }

    /// Whether the URL, a folder above it, its host or a domain above that is listed.
    pub fn blocks(&self, url: &dyn AsUrl) -> bool {
        if !self.domains.is_empty()
            && domains_of(host_of(url.sibling())).any(|domain| self.domains.contains(domain))
        {
            return true;
        }
        !self.urls.is_empty() && {
            let place = Places(without_scheme(url.parsed()));
            self.urls.contains(&place.0) || place.iter().any(|folder| self.urls.contains(folder))
        }
    }
}

fn without_scheme(url: &Url) -> String {
    duplicate_key(url)[url[..Position::BeforeHost].len()..].to_owned()
}
