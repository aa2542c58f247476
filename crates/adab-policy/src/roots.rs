//! Where links may lead: the surroundings of the seeds.

use foldhash::HashSet;
use url::{Host, Url};

use crate::scope::Places;
use crate::urls::with_normal_escapes;
use crate::{Scope, fingerprint, host_of};

/// The union of every seed's surroundings, as fingerprints, so that millions of seeds fit in memory.
///
/// A seed adds a root for the crawl's scope and for each narrower one, so a resume can narrow the scope.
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

    /// Adds roots that were returned earlier.
    pub fn restore(&mut self, roots: impl IntoIterator<Item = i64>) {
        self.add(roots);
    }

    /// Returns those to store, which are the ones that were not added lately.
    fn add(&mut self, roots: impl IntoIterator<Item = i64>) -> Vec<i64> {
        roots.into_iter().filter(|&root| self.insert(root)).collect()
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

    /// Brings a seed's surroundings in, and returns the roots to store.
    pub fn add_seed(&mut self, seed: &Url) -> Vec<i64> {
        let prefix = prefix_root(seed, folder_of(seed.path()));
        match self.scope {
            Scope::Prefix => self.add([prefix]),
            Scope::Host => self.add([prefix, host_root(seed)]),
            Scope::Domain | Scope::Any => self.add([prefix, host_root(seed), domain_root(seed)]),
        }
    }

    /// Brings in the place that a seed redirects to. A site that has moved is in scope as it was. A profile on
    /// someone else's host brings in only its own path.
    pub fn add_redirected_seed(&mut self, seed: &Url, target: &Url) -> Vec<i64> {
        if let Some(profile) = profile_at(seed, target) {
            return self.add([prefix_root(target, &profile)]);
        }
        let folder = folder_of(seed.path());
        let mut moved = target.clone();
        if target.path().starts_with(folder) {
            moved.set_path(folder);
        }
        self.add_seed(&moved)
    }

    /// Whether the URL is near some seed. A host and its `www` twin are one site.
    pub fn contains(&self, url: &Url) -> bool {
        let host = host_of(url);
        let is_under_a_seed = |host: &str| {
            // The added slash lets a folder's root hold the folder's own name.
            let places = Places(format!("{host}{}/", with_normal_escapes(url.path())));
            places.iter().any(|place| self.holds(fingerprint(place)))
        };
        let is_in_wider_root = match self.scope {
            Scope::Prefix => false,
            Scope::Host => self.holds(host_root(url)),
            Scope::Domain => self.holds(domain_root(url)),
            Scope::Any => true,
        };
        // Roots that release 0.1.0 stored have the `www` in them.
        is_in_wider_root
            || is_under_a_seed(without_www(host))
            || (host != without_www(host) && is_under_a_seed(host))
    }

    /// Ties a site to the host on which its robots.txt names a sitemap, and returns the roots to store.
    pub fn add_sitemap_host(&mut self, site: &Url, sitemap: &Url) -> Vec<i64> {
        self.add([sitemap_root(site), sitemap_root(sitemap)])
    }

    /// Whether the URL is on a host that a robots.txt has tied to another.
    pub fn is_sitemap_host(&self, url: &Url) -> bool {
        self.holds(sitemap_root(url))
    }

    /// Notes that a feed's item has a licence for a page of the URL's site, and returns the roots to store.
    pub fn add_licensed_site(&mut self, url: &Url) -> Vec<i64> {
        self.add([licensed_root(url)])
    }

    /// Whether a feed's item has a licence for any page of the URL's site.
    pub fn is_licensed_site(&self, url: &Url) -> bool {
        self.holds(licensed_root(url))
    }

    /// Whether links may lead to the URL's host without [adding](Roots::add_linked_host) it.
    pub fn has_host(&self, url: &Url) -> bool {
        matches!(self.scope, Scope::Prefix | Scope::Host)
            || self.holds(host_root(url))
            || self.holds(linked_root(url))
    }

    /// Counts a host that a link leads to against its domain's limit, since a wildcard in DNS makes hosts without
    /// end. Returns the roots to store, or `None` where the domain has all that it may.
    pub fn add_linked_host(&mut self, url: &Url, most: u32) -> Option<Vec<i64>> {
        // The count is kept as numbered roots, so that it is stored and shared among workers as they are.
        let domain = domain_of(url);
        let numbered = |number: u32| fingerprint(&format!("host {number} of {domain}"));
        let (mut taken, mut free) = (0, most);
        while taken < free {
            let middle = taken.midpoint(free);
            if self.holds(numbered(middle)) {
                taken = middle + 1;
            } else {
                free = middle;
            }
        }
        (free < most).then(|| self.add([numbered(free), linked_root(url)]))
    }
}

/// The host's name with `www.` added or taken away.
pub fn www_twin(host: &str) -> String {
    match without_www(host) {
        bare if bare == host => format!("www.{host}"),
        bare => bare.to_owned(),
    }
}

/// The registrable domain of a URL's host, or the host where it has none.
pub fn domain_of(url: &Url) -> &str {
    match url.host() {
        Some(Host::Domain(name)) => psl::domain_str(name).unwrap_or(name),
        _ => host_of(url),
    }
}

fn without_www(host: &str) -> &str {
    host.strip_prefix("www.").filter(|rest| rest.contains('.')).unwrap_or(host)
}

fn folder_of(path: &str) -> &str {
    path.rfind('/').map_or("/", |slash| &path[..=slash])
}

fn prefix_root(url: &Url, folder: &str) -> i64 {
    fingerprint(&format!("{}{}", without_www(host_of(url)), with_normal_escapes(folder)))
}

fn host_root(url: &Url) -> i64 {
    fingerprint(&format!("host {}", without_www(host_of(url))))
}

fn linked_root(url: &Url) -> i64 {
    fingerprint(&format!("linked {}", host_of(url)))
}

fn licensed_root(url: &Url) -> i64 {
    fingerprint(&format!("licensed {}", without_www(host_of(url))))
}

fn sitemap_root(url: &Url) -> i64 {
    fingerprint(&format!("sitemaps {}", host_of(url)))
}

fn domain_root(url: &Url) -> i64 {
    match url.host() {
        Some(Host::Domain(_)) => fingerprint(&format!(".{}/", domain_of(url))),
        _ => host_root(url),
    }
}

/// The folder of the profile that a seed redirects to, where that is a part of another owner's site.
fn profile_at(seed: &Url, target: &Url) -> Option<String> {
    const HOME_PAGES: [&str; 6] = ["index", "home", "default", "main", "start", "welcome"];
    // `example.com` and `example.de` have one owner, as a rule.
    fn owner(url: &Url) -> Option<&str> {
        match url.host()? {
            Host::Domain(_) => domain_of(url).split('.').next(),
            _ => url.host_str(),
        }
    }
    let path = target.path();
    if owner(seed) == owner(target) || path == seed.path() {
        return None;
    }
    let name = &path[folder_of(path).len()..];
    let is_page_in_folder = HOME_PAGES.contains(&name.split('.').next().unwrap_or_default())
        || [".html", ".htm"].iter().any(|extension| name.ends_with(extension))
        || seed.path().rsplit('/').next() == Some(name);
    let folder = if is_page_in_folder || name.is_empty() {
        folder_of(path).to_owned()
    } else {
        format!("{path}/")
    };
    let is_whole_site = match folder.trim_matches('/').as_bytes() {
        [] | [_, _] | [_, _, b'-' | b'_', _, _] => true,
        other => HOME_PAGES.iter().any(|home| home.as_bytes() == other),
    };
    (!is_whole_site).then_some(folder)
}
