//! A URL's verdict from documents that are in hand. Nothing here sends a request.

use std::convert::Infallible;

use adab_crawl::Site;
use adab_folder::{Kind, Line, Settings};
use adab_policy::{AsUrl, Policy, Rule, judge, signals};
use http::HeaderMap;
use jiff::Timestamp;
use url::Url;

use crate::row::Past;

/// The line for a response, with its content coding undone, by its site's files alone. A policy or licence that
/// they name counts as unreadable, which is a refusal.
pub fn decide_offline(
    url: &Url,
    headers: &HeaderMap,
    body: &[u8],
    site: &Site,
    settings: &Settings,
    now: Timestamp,
) -> Line {
    let (policy, mut line) = (&settings.policy, Line::new(url, Kind::Page, now, settings));
    let past = Past::of(signals::in_response(headers, body, url, policy));
    let Ok(()) = apply(&mut line, url, site, Some(&past), policy, |_| Ok::<_, Infallible>(None));
    line
}

/// Fills in a line's decision and evidence, unless `body_of` lacks a policy or licence that the signals name.
pub(crate) fn apply<'a, Lack>(
    line: &mut Line,
    url: &dyn AsUrl,
    site: &Site,
    past: Option<&Past>,
    policy: &Policy,
    body_of: impl Fn(&Url) -> Result<Option<&'a [u8]>, Lack>,
) -> Result<(), Lack> {
    // A robots.txt that is unavailable says so itself, and gives the reason.
    if let Some(rule) = site.refusal.filter(|&rule| rule != Rule::RobotsUnavailable) {
        line.refuse(rule);
        return Ok(());
    }
    let is_listed = past.and_then(|past| past.record.as_deref()).is_some_and(Line::is_listed);
    let access = site.robots.access(url, is_listed);
    let is_granted = access.is_granted();
    line.refuse(access.rule);
    line.robots_sha256 = site.robots.sha256().map(str::to_owned);
    line.signals.extend(access.evidence);
    if !is_granted {
        return Ok(());
    }
    if let Some(limit) = past.and_then(|past| past.limit.clone()) {
        line.refuse(Rule::Limit);
        line.limit = Some(limit);
        return Ok(());
    }
    line.signals.extend(site.robots.signals(url));
    line.signals.extend(site.tdm.signals(url));
    line.signals.extend(past.into_iter().flat_map(|past| past.signals.iter().cloned()));
    while let Some(wanted) = signals::next_document(&line.signals) {
        line.signals.push(wanted.read(body_of(&wanted.url)?, url.parsed()));
    }
    line.decide(&judge(&line.signals, url, policy, line.time), policy.purpose);
    Ok(())
}
