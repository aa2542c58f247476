//! `Content-Signal` and `Content-Usage` lines, taken apart as written.

use adab_bots::Purpose;
use adab_robots::{Field, Pattern, Rules};

use crate::Citation;
use crate::visible::clipped;

/// The path that a line starts with, if any, and the rest of it.
pub(crate) fn split_path(value: &str) -> (Option<&str>, &str) {
    if !value.starts_with('/') {
        return (None, value);
    }
    let (path, rest) = value.split_once([' ', '\t']).unwrap_or((value, ""));
    (Some(path), rest.trim_start())
}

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

/// The usage line that refuses a purpose for a URL: the longest match that names it decides, and no wins a tie.
pub(crate) fn refusal(rules: &Rules, purpose: Purpose, url: &str) -> Option<Citation> {
    let lines = [
        (Field::ContentSignal, rules.content_signals()),
        (Field::ContentUsage, rules.content_usages()),
    ];
    lines.into_iter().find_map(|(field, entries)| {
        let wanted = key(field, purpose)?;
        let stated = entries.iter().filter_map(|entry| {
            let (path, statement) = split_path(&entry.value);
            let (_, value) =
                items(statement).filter(|(key, _)| key.eq_ignore_ascii_case(wanted)).last()?;
            let allowed = [false, true]
                .into_iter()
                .find(|&it| value.eq_ignore_ascii_case(word(field, it)))?;
            let pattern = Pattern::new(path.unwrap_or_default());
            pattern.matches(url).then(|| (pattern.specificity(), !allowed, entry))
        });
        let (_, refused, entry) =
            stated.max_by_key(|&(specificity, refused, _)| (specificity, refused))?;
        refused.then(|| Citation {
            line: entry.line,
            rule: format!("{}: {}", field.name(), clipped(entry.value.as_bytes(), 200)),
        })
    })
}
