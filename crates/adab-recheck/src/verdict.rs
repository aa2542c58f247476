//! A URL's verdict from documents that are in hand. Nothing here sends a request.

use adab_crawl::Site;
use adab_folder::{Kind, Line, Settings};
use adab_policy::{AsUrl, Candidate, Known, Need, Objection, Policy, admit, signals};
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
    apply(&mut line, url, &site.known(), Some(&past), policy)
        .expect("a site knows all that is needed");
    line
}

/// Fills in a line's decision and evidence, or says what must be found out first.
pub(crate) fn apply(
    line: &mut Line,
    url: &dyn AsUrl,
    known: &Known<'_>,
    past: Option<&Past>,
    policy: &Policy,
) -> Result<(), Need> {
    let objection = past.and_then(|past| past.limit.clone()).map(Objection::LoggedLimit);
    let candidate = Candidate {
        listed: past.and_then(|past| past.record.as_deref()).is_some_and(Line::is_listed),
        objection: objection.as_ref(),
        signals: past.map_or(&[], |past| &past.signals),
        ..Candidate::page(url)
    };
    line.admit(admit(&candidate, known, policy, line.time)?, policy.purpose);
    Ok(())
}
