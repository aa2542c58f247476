//! `Content-Signal` and `Content-Usage` lines, taken apart as written.

use adab_bots::Purpose;
use adab_robots::{Field, Pattern, Rules, split_usage_path};

use crate::Citation;
use crate::visible::clipped;

/// The `key=value` items of a statement, trimmed.
pub(crate) fn items(statement: &str) -> impl Iterator<Item = (&str, &str)> {
    statement
        .split(',')
        .map(|item| item.split_once('=').unwrap_or((item, "")))
        .map(|(key, value)| (key.trim(), value.trim()))
}

/// The key that stands for a purpose in each vocabulary.
pub(crate) fn key(field: Field, purpose: Purpose) -> Option<&'static str> {
    let signal = field == Field::ContentSignal;
    match purpose {
        Purpose::Search => Some("search"),
        Purpose::AiSearch => Some(if signal { "ai-input" } else { "ai-use" }),
        Purpose::Training => Some(if signal { "ai-train" } else { "train-ai" }),
        Purpose::UserFetch => None,
    }
}

/// How each vocabulary says yes or no.
pub(crate) fn word(field: Field, allowed: bool) -> &'static str {
    match (field == Field::ContentSignal, allowed) {
        (true, true) => "yes",
        (true, false) => "no",
        (false, true) => "y",
        (false, false) => "n",
    }
}

/// The usage line that refuses a purpose for a URL.
pub(crate) fn refusal(rules: &Rules, purpose: Purpose, url: &str) -> Option<Citation> {
    let by_purpose = |field: Field| {
        let refuses =
            |value: &str| [false, true].into_iter().find(|&refused| value == word(field, !refused));
        refusal_by(rules, field, key(field, purpose)?, url, refuses)
    };
    // `use` is a ceiling on what may be kept.
    let ceiling = |value: &str| match value {
        "immediate" => Some(true),
        "reference" => Some(purpose == Purpose::Training),
        "full" => Some(false),
        _ => None,
    };
    (by_purpose(Field::ContentSignal).or_else(|| by_purpose(Field::ContentUsage)))
        .or_else(|| refusal_by(rules, Field::ContentSignal, "use", url, ceiling))
}

/// The longest matching line that gives the key a known value decides, and a refusal wins a tie.
fn refusal_by(
    rules: &Rules,
    field: Field,
    key: &str,
    url: &str,
    refuses: impl Fn(&str) -> Option<bool>,
) -> Option<Citation> {
    let entries = if field == Field::ContentSignal {
        rules.content_signals()
    } else {
        rules.content_usages()
    };
    let stated = entries.iter().filter_map(|entry| {
        let (path, statement) = split_usage_path(&entry.value);
        let (_, value) =
            items(statement).filter(|(stated, _)| stated.eq_ignore_ascii_case(key)).last()?;
        let (refused, pattern) =
            (refuses(&value.to_ascii_lowercase())?, Pattern::new(path.unwrap_or("/")));
        pattern.matches(url).then(|| (pattern.specificity(), refused, entry))
    });
    let (_, refused, entry) =
        stated.max_by_key(|&(specificity, refused, _)| (specificity, refused))?;
    refused.then(|| Citation {
        line: entry.line,
        rule: format!("{}: {}", field.name(), clipped(entry.value.as_bytes(), 200)),
    })
}
