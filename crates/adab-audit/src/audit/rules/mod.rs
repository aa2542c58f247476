//! The checks that need a site's answers, one in each module. They are pure.

mod access_denied;
mod bad_redirect;
mod bad_sitemap;
mod control_token_misread;
mod origin_not_covered;
mod page_signal_unreachable;
mod prefix_too_wide;
mod rendering_blocked;
mod rule_misses_target;
mod served_differs_from_source;
mod server_contradicts_file;
mod server_error;
mod signals_conflict;
mod usage_signal_malformed;
mod usage_signal_out_of_reach;
mod whole_site_blocked;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use adab_bots::registry;
use adab_i18n::{Text, text};
use adab_lint::{Check, File, Finding, Policy, lint};
use adab_scan::{EntryKind, LinkKind};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::Audit;
use super::evidence::Evidence;
use crate::declaration::quoted;

const RULES: [fn(&mut Review<'_>); 16] = [
    server_error::check,
    access_denied::check,
    bad_redirect::check,
    origin_not_covered::check,
    served_differs_from_source::check,
    bad_sitemap::check,
    prefix_too_wide::check,
    rule_misses_target::check,
    rendering_blocked::check,
    page_signal_unreachable::check,
    control_token_misread::check,
    usage_signal_malformed::check,
    usage_signal_out_of_reach::check,
    signals_conflict::check,
    whole_site_blocked::check,
    server_contradicts_file::check,
];

/// The findings of the file's lint and of the site's rules, the gravest first.
pub(super) fn run(evidence: &Evidence, file: &File<'_>, audit: &Audit) -> Vec<Finding> {
    let linked = evidence.pages().flat_map(|page| page.links(&[LinkKind::Page]));
    let listed = evidence.sitemaps.iter().flat_map(|sitemap| sitemap.entries(EntryKind::Page));
    let known = (linked.map(|url| (url, Known::Linked)))
        .chain(listed.map(|url| (url, Known::Listed)))
        .filter(|(url, _)| url.origin() == evidence.robots.url.origin())
        .fold(BTreeMap::new(), |mut known, (url, how)| {
            known.insert(url, how);
            known
        });
    let findings = if evidence.robots.is_known() { lint(file, &audit.intent) } else { Vec::new() };
    let mut review = Review { evidence, file, audit, known: &known, findings };
    RULES.iter().for_each(|rule| rule(&mut review));
    review.findings.sort_by_key(|it| (Reverse(it.severity), it.line, it.check));
    review.findings
}

/// How a URL of the audited origin came to be known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Linked,
    /// A sitemap lists it, so the owner wants it found.
    Listed,
}

/// What a rule is given.
struct Review<'a> {
    evidence: &'a Evidence,
    file: &'a File<'a>,
    audit: &'a Audit,
    known: &'a BTreeMap<Url, Known>,
    findings: Vec<Finding>,
}

impl Review<'_> {
    /// Reports on a URL, and on a line of the audited robots.txt if one is given.
    fn report(
        &mut self,
        check: Check,
        url: &Url,
        line: Option<u32>,
        message: Text,
    ) -> &mut Finding {
        let mut finding = Finding::new(check, message);
        finding.url = Some(url.to_string());
        if let Some(line) = line {
            finding = finding.on_line(self.file, line);
        }
        self.findings.push_mut(finding)
    }
}

/// The rules that a crawler of the registry follows.
fn policy_of(file: &File<'_>, token: &str) -> Arc<Policy> {
    registry().get(token).map_or_else(|| file.star(), |crawler| file.followed_by(crawler).policy)
}

/// The rules by which the two largest search engines, and unnamed crawlers, see the site.
fn search_policies(file: &File<'_>) -> [Arc<Policy>; 3] {
    [policy_of(file, "Googlebot"), policy_of(file, "Bingbot"), file.star()]
}

/// The line that disallows a URL.
fn closed_by(policy: &Policy, url_or_path: &str) -> Option<u32> {
    policy.check(url_or_path).rule.filter(|rule| !rule.is_allow()).map(|rule| rule.line())
}

/// A URL's path and query, as people read them.
fn path_of(url: &Url) -> String {
    quoted(&percent_decode_str(&url[Position::BeforePath..]).decode_utf8_lossy())
}

/// The first path, and how many follow.
fn examples(urls: &[&Url]) -> Text {
    match urls {
        [] => Text::default(),
        [only] => Text::each(|_| path_of(only)),
        [first, rest @ ..] => text!(
            "{first} and {more} more",
            "{first} و{more} غيره",
            first = path_of(first),
            more = rest.len()
        ),
    }
}

/// Adds a URL to those of a line. URLs come in order, so a repeat is the last one.
fn note<'a>(by_line: &mut BTreeMap<u32, Vec<&'a Url>>, line: u32, url: &'a Url) {
    let urls = by_line.entry(line).or_default();
    if urls.last() != Some(&url) {
        urls.push(url);
    }
}
