//! A crawler cannot obey what it may not fetch, and a disallowed URL can still be listed through links to it.

use std::collections::BTreeMap;

use adab_bots::{Role, registry};
use adab_i18n::{Text, listed, text};
use adab_lint::{Check, Severity};
use adab_policy::Document;
use adab_policy::signals::Directives;

use super::{Review, closed_by, path_of};

const CHECK: Check = Check::PageSignalUnreachable;

pub(super) fn check(review: &mut Review<'_>) {
    hidden_noindex(review);
    hidden_tdmrep(review);
}

fn hidden_noindex(review: &mut Review<'_>) {
    let evidence = review.evidence;
    for page in evidence.pages() {
        let mut unaware: BTreeMap<u32, Vec<&str>> = BTreeMap::new();
        for crawler in registry().for_purpose(Role::Search).filter(|crawler| crawler.major) {
            let policy = review.file.followed_by(crawler).policy;
            if let Some(line) = closed_by(&policy, page.url.as_str())
                && Directives::read(&page.line.signals, &crawler.token, evidence.time).noindex
            {
                unaware.entry(line).or_default().push(&crawler.token);
            }
        }
        for (line, tokens) in unaware {
            let (path, tokens) = (path_of(&page.url), listed(&tokens));
            let message = text!(
                "{path} says `noindex`, but this rule hides that from {tokens}",
                "في الصفحة {path} إشارة `noindex`، لكن هذه القاعدة تحجبها عن {tokens}",
                tokens
            );
            review.report(CHECK, &page.url, Some(line), message);
        }
    }
}

fn hidden_tdmrep(review: &mut Review<'_>) {
    let evidence = review.evidence;
    if evidence.tdmrep.as_ref().is_some_and(|it| !it.body.as_deref().is_some_and(is_json)) {
        return;
    }
    let url = Document::tdmrep_url(&evidence.robots.url);
    let named = registry().major().map(|crawler| review.file.followed_by(crawler).policy);
    let mut rules = BTreeMap::new();
    for policy in named.chain([review.file.star()]).filter(|policy| !policy.is_closed()) {
        if let Some(rule) = policy.check(url.as_str()).rule.filter(|rule| !rule.is_allow()) {
            rules.insert(rule.line(), String::from_utf8_lossy(rule.written()).into_owned());
        }
    }
    for (line, rule) in rules {
        let message = Text::new(
            "this rule closes tdmrep.json to crawlers that it admits elsewhere",
            "تغلق هذه القاعدة الملف tdmrep.json أمام زواحف مسموح لها بغيره",
        );
        let finding = review.report(CHECK, &url, Some(line), message);
        finding.help(Text::new(
            "if you publish that file, add `Allow: /.well-known/tdmrep.json`",
            "إن كنت تنشر ذلك الملف فأضف `Allow: /.well-known/tdmrep.json`",
        ));
        // The audit could not look, and the rule was written for something else.
        if evidence.tdmrep.is_none() && !rule.contains("well-known") && !rule.contains("tdmrep") {
            finding.severity(Severity::Note);
        }
    }
}

fn is_json(body: &[u8]) -> bool {
    encoding_rs::UTF_8.decode(body).0.trim_start().starts_with(['[', '{'])
}
