//! Rules match prefixes, not whole names: `/c` also closes `/contact`.

use std::collections::BTreeMap;

use adab_i18n::text;
use adab_lint::Check;
use adab_policy::leads_to_login;
use percent_encoding::percent_decode_str;
use url::Url;

use super::{Known, Review, examples, note, search_policies};

/// Query keys that choose what a page shows, and not how it is sorted or tracked.
const CONTENT_KEYS: [&str; 9] =
    ["id", "p", "page", "page_id", "article", "post", "product", "title", "lang"];

pub(super) fn check(review: &mut Review<'_>) {
    let (policies, mut caught) = (search_policies(review.file), BTreeMap::new());
    for (url, &how) in review.known {
        for verdict in policies.iter().map(|policy| policy.check(url.as_str())) {
            if let Some(rule) = verdict.rule
                && !verdict.allowed
                && is_bystander(&String::from_utf8_lossy(rule.written()), url, how)
                && !leads_to_login(url)
            {
                note(&mut caught, rule.line(), url);
            }
        }
    }
    for (line, urls) in caught {
        let message = text!(
            "this rule also closes {urls}",
            "تغلق هذه القاعدة أيضًا {urls}",
            urls = examples(&urls)
        );
        review.report(Check::PrefixTooWide, urls[0], Some(line), message);
    }
}

fn is_bystander(rule: &str, url: &Url, how: Known) -> bool {
    let rule = rule.trim_end_matches('*');
    if matches!(rule, "/*?" | "*?") {
        return how == Known::Listed
            || url.query_pairs().any(|(key, _)| CONTENT_KEYS.contains(&&*key));
    }
    let [rule, path] = [rule, url.path()].map(|it| percent_decode_str(it).decode_utf8_lossy());
    if !rule.ends_with(char::is_alphanumeric) {
        return false;
    }
    match path.strip_prefix(&*rule).and_then(|rest| rest.split(['/', '.']).next()) {
        // The name itself, or its plural.
        None | Some("" | "s") => false,
        // `/cart-empty` belongs with `/cart`, unless the owner advertises it.
        Some(more) => more.starts_with(char::is_alphabetic) || how == Known::Listed,
    }
}
