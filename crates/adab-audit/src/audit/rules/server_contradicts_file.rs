//! The firewall overrides the invitation. A borrowed name is weak evidence, since a good firewall refuses impostors.

use std::collections::BTreeMap;

use adab_bots::registry;
use adab_lint::{Check, Severity, listed};

use super::Review;
use crate::audit::evidence::{is_refusal, told};

const CHECK: Check = Check::ServerContradictsFile;

pub(super) fn check(review: &mut Review<'_>) {
    let (evidence, entry) = (review.evidence, &review.evidence.entry);
    if is_refusal(&entry.line) && evidence.robots.is_known() {
        let message = format!(
            "robots.txt allows this page, but adab gets {}; other crawlers may too",
            told(&entry.line)
        );
        review.report(CHECK, &entry.url, None, message);
    }
    let crawls = |token| registry().get(token).is_some_and(|it| it.crawls != Some(false));
    let mut by_answer: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for probe in review.refused_probes() {
        if probe.line.url == entry.url.as_str() && crawls(probe.token) {
            by_answer.entry(told(&probe.line)).or_default().push(probe.token);
        }
    }
    for (answer, tokens) in by_answer {
        let message = format!(
            "robots.txt allows {}, but a request with such a name gets {answer} where adab gets the page",
            listed(&tokens)
        );
        review.report(CHECK, &entry.url, None, message).help(
            "a firewall that refuses only impostors is right: `adab logs` shows what the real crawler gets",
        );
    }
    if evidence.refused_after_probes {
        let message =
            "the server began to refuse every request, adab's own too, so some names are untested";
        (review.report(CHECK, &entry.url, None, message.into()).severity(Severity::Note)).help(
            "look for a rate limit, or a rule that bans addresses which borrow a crawler's name",
        );
    }
}
