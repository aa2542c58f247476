//! A file that admits or bans only Googlebot does the same to the crawlers that fall back to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use adab_bots::registry;
use adab_i18n::{listed, text};
use foldhash::HashMap;

use super::Lint;
use crate::visible::quoted;
use crate::{Check, Policy, Via, probe};

/// How many of the rules that only one of the groups has are tried for a path on which they differ.
const MOST_RULES: usize = 200;

pub(super) fn check(lint: &mut Lint<'_>) {
    let star = lint.file.star();
    let mut borrowers = BTreeMap::<String, (Vec<&str>, String)>::new();
    let mut examples = HashMap::default();
    for crawler in registry().all().iter().filter(|crawler| crawler.crawls != Some(false)) {
        let followed = lint.reading.followed_by(crawler);
        // A token that is retired, or stands for all of an operator's crawlers, is meant to be borrowed.
        let Via::Fallback(lender) = followed.via else { continue };
        if registry()
            .get(&lender)
            .is_none_or(|lender| lender.retired || lender.crawls == Some(false))
        {
            continue;
        }
        if let Some(path) = examples
            .entry(Arc::as_ptr(&followed.policy))
            .or_insert_with(|| differing(&followed.policy, &star))
        {
            borrowers
                .entry(lender)
                .or_insert_with(|| (Vec::new(), path.clone()))
                .0
                .push(&crawler.token);
        }
    }
    for (lender, (tokens, path)) in borrowers {
        let message = text!(
            "this group also governs {tokens}, and differs from `*` on paths such as {path}",
            "تسري هذه المجموعة أيضًا على {tokens}، وتخالف مجموعة `*` في مسارات مثل {path}",
            tokens = listed(&tokens),
            path = quoted(path)
        );
        lint.report_value(Check::BorrowedGroup, lint.reading.line_naming(&lender), message);
    }
}

fn differing(borrowed: &Policy, star: &Policy) -> Option<String> {
    let rules = borrowed
        .rules_not_in(star)
        .take(MOST_RULES)
        .chain(star.rules_not_in(borrowed).take(MOST_RULES));
    rules
        .flat_map(probe::samples)
        .find(|path| borrowed.check(path).allowed != star.check(path).allowed)
}
