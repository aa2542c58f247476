//! Finds the pages that requests mean, in one pass over the log.

use std::collections::BTreeSet;

use adab_folder::{Output, Target, folders_of, page_key};
use adab_policy::{MAX_REDIRECTS, domains_of, host_of, record_id};
use foldhash::HashMap;
use url::Url;

use super::survey::was_had;
use super::{NotFound, Request};
use crate::Error;

/// What some requests come to.
#[derive(Default)]
pub(super) struct Matches {
    pub(super) targets: Vec<Target>,
    pub(super) not_found: Vec<NotFound>,
}

/// What a reading of a request is looked up by.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Page(String),
    Prefix(String),
    Id(String),
    Domain(String),
}

impl Key {
    fn of(target: &Target) -> Option<Self> {
        Some(match target {
            Target::Url(url) | Target::Page(url) => Self::Page(page_key(url)),
            Target::Prefix(url) => Self::Prefix(page_key(url)),
            Target::Id(id) => Self::Id(id.clone()),
            Target::Domain(domain) => Self::Domain(domain.clone()),
            Target::Record(_) | Target::Text(_) => return None,
        })
    }

    /// Every key that covers a URL.
    fn covering(url: &Url) -> Vec<Self> {
        let page = page_key(url);
        let mut keys: Vec<Self> = folders_of(&page).map(|it| Self::Prefix(it.to_owned())).collect();
        keys.extend(domains_of(host_of(url)).map(|it| Self::Domain(it.to_owned())));
        keys.extend([Self::Id(record_id(url.as_str())), Self::Page(page)]);
        keys
    }
}

/// What the log says of the URLs that one key covers.
#[derive(Default)]
struct Seen {
    /// The last of them that was requested or recorded.
    url: Option<Url>,
    has_answered: bool,
}

impl Matches {
    pub(super) fn find(output: &Output, requests: &[Request]) -> Result<Self, Error> {
        let readings = requests.iter().flat_map(|request| &request.readings);
        let mut seen: HashMap<Key, Seen> =
            readings.filter_map(Key::of).map(|key| (key, Seen::default())).collect();
        let mut redirects = HashMap::default();
        for entry in output.lines()? {
            let entry = entry?;
            let line = &entry.line;
            if !line.kind.is_content() || (line.status.is_none() && !was_had(line)) {
                continue;
            }
            let url = output.url_of(&entry)?;
            // A redirect to another spelling of the page says nothing new.
            let (key, target) = (page_key(&url), line.location.as_ref());
            if let Some(target) = target.filter(|target| page_key(target) != key) {
                redirects.insert(key, target.clone());
            } else if line.is_record() {
                redirects.remove(&key);
            }
            for key in Key::covering(&url) {
                if let Some(seen) = seen.get_mut(&key) {
                    seen.url = Some(url.clone());
                    seen.has_answered |= was_had(line);
                }
            }
        }
        let mut matches = Self::default();
        for request in requests {
            matches.add(request, &seen, &redirects);
        }
        Ok(matches)
    }

    fn add(
        &mut self,
        request: &Request,
        seen: &HashMap<Key, Seen>,
        redirects: &HashMap<String, Url>,
    ) {
        let known = request.readings.iter().filter_map(|reading| {
            let seen = seen.get(&Key::of(reading)?)?;
            Some((reading, seen.url.as_ref()?, seen.has_answered))
        });
        let Some((reading, url, has_answered)) =
            known.min_by_key(|(.., has_answered)| !has_answered)
        else {
            self.targets.extend(request.readings.iter().cloned());
            self.not_found.push(NotFound { request: request.name(), redirects_to: None });
            return;
        };
        self.targets.push(reading.clone());
        let mut hops = BTreeSet::new();
        let mut redirects_to = None;
        if matches!(reading, Target::Page(_) | Target::Id(_)) {
            let mut from = url;
            while let Some(to) =
                redirects.get(&page_key(from)).filter(|_| hops.len() < MAX_REDIRECTS)
            {
                if is_above(to, from) {
                    redirects_to = Some(to.clone());
                    break;
                } else if !hops.insert(to) {
                    break;
                }
                from = to;
            }
            self.targets.extend(hops.iter().chain([&url]).map(|&url| Target::Page(url.clone())));
        }
        if !has_answered && hops.is_empty() {
            self.not_found.push(NotFound { request: request.name(), redirects_to });
        }
    }
}

/// Sites send a deleted page's visitors to the front page or to its section, which nobody asked to remove.
fn is_above(target: &Url, page: &Url) -> bool {
    let (target_key, key) = (page_key(target), page_key(page));
    let is_front = |key: &str| !key.contains(['/', '?']);
    (is_front(&target_key) && !is_front(&key))
        || key.starts_with(&format!("{target_key}/"))
        || adab_folder::Role::of_url(target) == adab_folder::Role::Listing
}
