//! How far links may lead, and what the operator blocks.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::{AsUrl, UrlError, domains_of, duplicate_key, host_of, parse_host, parse_url};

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

/// A host and path, each of whose folders is a place.
pub(crate) struct Places(pub(crate) String);

impl Places {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(slash, _)| &self.0[..=slash])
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
