//! Which pages belong in the index, and on what terms: each URL's latest `search` verdict (U11).

use adab_folder::{Line, Outcome, Output, Place, Takedowns};
use adab_policy::signals::Directives;
use adab_policy::{Decision, MAX_REDIRECTS, fingerprint};
use foldhash::HashMap;
use jiff::Timestamp;
use url::Url;

use crate::attributes::{Attributes, Reading, Terms, key_of, target_of};
use crate::error::Result;

/// A page that belongs in the index.
pub(super) struct Page {
    pub url: Url,
    pub targets: Vec<u64>,
    pub terms: Terms,
    pub title: Option<String>,
    /// The record to read, where the content was kept and may be used.
    pub content: Option<Place>,
    /// The response, where that record is its rendering.
    pub served: Option<Place>,
    pub nofollow: bool,
    /// A hash of all that its [`Reading`] depends on.
    pub version: i64,
}

impl Page {
    fn of(line: Line, url: Url, directives: &Directives) -> Self {
        let version = (&line.sha256, &line.title, &line.content_type, &line.rendered);
        let may_use = line.decision == Decision::Fetch && line.uses.search == Decision::Fetch;
        let served = line.rendered.as_ref().and(line.warc.clone());
        let content = line.rendered.clone().or(line.warc).filter(|_| may_use);
        let version = serde_json::json!([version, content.is_some(), directives.nofollow]);
        let limit = directives.max_snippet.and_then(|it| it.try_into().ok()).unwrap_or(u32::MAX);
        Self {
            targets: vec![target_of(&url)],
            url,
            terms: Terms {
                snippet_limit: if may_use { limit } else { 0 },
                ai_input: line.uses.ai_input == Decision::Fetch,
                expires: directives.unavailable_after,
            },
            version: fingerprint(&version.to_string()),
            title: line.title,
            content,
            served,
            nofollow: directives.nofollow,
        }
    }

    pub fn into_attributes(self, reading: Reading) -> Attributes {
        Attributes { url: self.url, targets: self.targets, terms: self.terms, reading }
    }
}

/// The pages with their keys, in the order of the log, which is that of the archive.
pub(super) fn pages(
    crawl: &Output,
    takedowns: &Takedowns,
    now: Timestamp,
) -> Result<Vec<(u64, Page)>> {
    let (mut pages, mut redirects) = (Vec::new(), HashMap::default());
    for entry in crawl.latest()? {
        let line = entry?.line;
        let Some(url) = Url::parse(&line.url).ok().filter(|url| !takedowns.covers(url)) else {
            continue;
        };
        if let (Outcome::Redirect, Some(location)) = (line.outcome, &line.location) {
            redirects.insert(target_of(&url), target_of(location));
        } else if line.is_record() && line.uses.search <= Decision::IndexOnly {
            let token = crawl.settings_of(&line)?.policy.identity.token();
            let directives = Directives::read(&line.signals, token, now);
            if !directives.noindex {
                pages.push((key_of(url.as_str()), Page::of(line, url, &directives)));
            }
        }
    }
    let by_target: HashMap<u64, usize> =
        pages.iter().enumerate().map(|(at, (_, page))| (page.targets[0], at)).collect();
    for (&from, &to) in &redirects {
        let hops = std::iter::successors(Some(to), |hop| redirects.get(hop).copied());
        if let Some(&at) = hops.take(MAX_REDIRECTS).find_map(|hop| by_target.get(&hop)) {
            pages[at].1.targets.push(from);
        }
    }
    pages.iter_mut().for_each(|(_, page)| page.targets.sort_unstable());
    Ok(pages)
}
