//! Which pages belong in the index, and on what terms: each URL's latest `search` verdict (U11).

use adab_folder::{Outcome, Record, Takedowns, Usable};
use adab_policy::signals::{Directives, name};
use adab_policy::{Decision, MAX_REDIRECTS, fingerprint};
use foldhash::HashMap;
use jiff::Timestamp;

use crate::attributes::{Attributes, Reading, Terms, key_of, target_of};
use crate::error::Result;

/// A page that belongs in the index.
pub(super) struct Page {
    pub record: Record,
    pub targets: Vec<u64>,
    pub terms: Terms,
    pub nofollow: bool,
    /// A hash of all that its [`Reading`] depends on.
    pub version: i64,
}

impl Page {
    fn of(record: Record, directives: &Directives, refused_text: u64) -> Self {
        let (line, may_use) = (&record.entry.line, record.is_allowed());
        let version = (&line.sha256, &line.title, &line.content_type, &line.rendered);
        let version = serde_json::json!([version, may_use, directives.nofollow, refused_text]);
        let limit = directives.max_snippet.and_then(|it| it.try_into().ok()).unwrap_or(u32::MAX);
        Self {
            targets: vec![target_of(&record.url)],
            terms: Terms {
                snippet_limit: if may_use { limit } else { 0 },
                is_limited: directives.max_snippet.is_some()
                    || line.signals.iter().any(|it| it.name == name::PAYWALL),
                ai_input: line.uses.ai_input == Decision::Fetch,
                expires: directives.unavailable_after,
            },
            version: fingerprint(&version.to_string()),
            nofollow: directives.nofollow,
            record,
        }
    }

    pub fn into_attributes(self, reading: Reading) -> Attributes {
        Attributes { url: self.record.url, targets: self.targets, terms: self.terms, reading }
    }
}

/// The pages with their keys, in the order of the log, which is that of the archive.
pub(super) fn pages(
    usable: &Usable<'_>,
    takedowns: &Takedowns,
    now: Timestamp,
) -> Result<Vec<(u64, Page)>> {
    let crawl = usable.output();
    let mut pages = Vec::new();
    for record in usable.records()? {
        let record = record?;
        // These takedowns may be newer than those that the crawl was opened with.
        if record.verdict.is_ok() && !takedowns.covers(&record.url) {
            let line = &record.entry.line;
            let token = crawl.settings_of(line)?.policy.identity.token();
            let directives = Directives::read(&line.signals, token, now);
            let refused_text = usable.refused_text_version(&line.host);
            pages.push((key_of(&line.url), Page::of(record, &directives, refused_text)));
        }
    }
    let mut redirects = HashMap::default();
    for entry in crawl.latest()? {
        let entry = entry?;
        if let (Outcome::Redirect, Some(location)) = (entry.line.outcome, &entry.line.location) {
            let url = crawl.url_of(&entry)?;
            if !takedowns.covers(&url) {
                redirects.insert(target_of(&url), target_of(location));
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
