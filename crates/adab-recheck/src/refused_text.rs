//! Passes on the fingerprints of what a crawl's sites refuse, so that a release of the recheck cuts that text (U17).

use std::path::Path;

use adab_crawl::Client;
use adab_folder::{Fingerprints, Line, Output, PageText, Usable, site_of};
use adab_policy::{Decision, Rule};
use foldhash::{HashMap, HashSet};

use crate::Error;
use crate::crawl::rows;
use crate::row::{KeptRows, key_of};

/// Logs the fingerprints of the rows that are refused today, and of the pages that the crawl had refused or erased.
pub(crate) async fn log(
    crawl: &Usable<'_>,
    kept: &KeptRows,
    out: &Path,
    client: &Client,
) -> Result<(), Error> {
    let (mut row_urls, mut open_sites) = (HashSet::default(), HashSet::default());
    let mut dropped = HashMap::default();
    for (row, record) in (0..).zip(rows(crawl)?) {
        let entry = record?.entry;
        row_urls.insert(key_of(&entry.line.url));
        if kept.contains(row) {
            open_sites.insert(key_of(site_of(&entry.line.host)));
        } else {
            let page = crawl.output().stored_page(&entry).map_err(Error::input)?;
            dropped.insert(key_of(&entry.line.url), page);
        }
    }

    let output = Output::open([out])?;
    let mut logged = HashSet::default();
    for entry in output.lines()? {
        let line = entry?.line;
        logged.extend(line.fingerprints.map(|it| key_of((&line.url, Some(it)))));
    }
    let mut is_new = |line: &Line| {
        line.fingerprints.is_some() && logged.insert(key_of((&line.url, &line.fingerprints)))
    };
    let mut lines = Vec::new();
    let mut archive = crawl.output().archive();
    for entry in output.latest()? {
        let mut line = entry?.line;
        let is_refused = line.decision != Decision::Fetch
            && (line.rule.is_usage_signal() || line.rule == Rule::RobotsDisallow);
        if is_refused
            && open_sites.contains(&key_of(site_of(&line.host)))
            && let Some(page) = dropped.get(&key_of(&line.url))
        {
            line.fingerprints = page.fingerprints(&mut archive);
            lines.extend(is_new(&line).then_some(line));
        }
    }
    let mut passed_on = HashSet::default();
    for PageText { url, fingerprints, .. } in crawl.refused_pages() {
        passed_on.insert(key_of(url.as_str()));
        if !row_urls.contains(&key_of(url.as_str())) {
            let mut line = Line { fingerprints: Some(fingerprints), ..client.line(&url) };
            line.refuse(Rule::Excluded);
            line.detail = Some("it is refused or taken down in the crawl".to_owned());
            lines.extend(is_new(&line).then_some(line));
        }
    }
    // The crawl has since found that such a page has no text of its own, or no longer refuses.
    for entry in output.latest()? {
        let entry = entry?;
        if entry.line.fingerprints.as_ref().is_some_and(Fingerprints::is_omitted)
            && !passed_on.contains(&key_of(&entry.line.url))
        {
            let mut line = client.line(&output.url_of(&entry)?);
            line.refuse(Rule::Excluded);
            line.detail = Some("the crawl no longer lacks its fingerprints".to_owned());
            lines.push(line);
        }
    }
    if !lines.is_empty() {
        client.log(lines).await?;
    }
    Ok(())
}
