//! The crawler that was meant ignores the group. An unfamiliar name is not in itself a mistake.

use std::sync::LazyLock;

use adab_bots::{Crawler, registry};
use adab_i18n::text;

use super::{Lint, squashed};
use crate::Check;

/// Names of companies and products, and the token that is usually meant.
const COMPANIES: [(&str, &str); 17] = [
    ("amazon", "Amazonbot"),
    ("anthropic", "ClaudeBot"),
    ("apple", "Applebot"),
    ("baidu", "Baiduspider"),
    ("bard", "Google-Extended"),
    ("bing", "Bingbot"),
    ("bytedance", "Bytespider"),
    ("chatgpt", "GPTBot"),
    ("claude", "ClaudeBot"),
    ("commoncrawl", "CCBot"),
    ("duckduckgo", "DuckDuckBot"),
    ("gemini", "Google-Extended"),
    ("google", "Googlebot"),
    ("meta", "meta-externalagent"),
    ("openai", "GPTBot"),
    ("perplexity", "PerplexityBot"),
    ("yahoo", "Slurp"),
];

static LETTERS: LazyLock<Vec<(String, &Crawler)>> = LazyLock::new(|| {
    registry().all().iter().map(|crawler| (squashed(crawler.token.as_bytes()), crawler)).collect()
});

pub(super) fn check(lint: &mut Lint<'_>) {
    for (line, token) in lint.reading.distinct_tokens() {
        if token.len() != line.value.len() || registry().get(token).is_some() {
            continue;
        }
        let letters = squashed(token.as_bytes());
        let is_near = |(known, crawler): &&(String, &Crawler)| {
            let comparable = known.len() >= if crawler.major { 6 } else { 12 }
                && known.len().abs_diff(letters.len()) <= 1;
            comparable
                && known.get(..2) == letters.get(..2)
                && strsim::osa_distance(known, &letters) == 1
        };
        let exact =
            LETTERS.iter().find(|(known, _)| *known == letters).map(|&(_, crawler)| crawler);
        let near = exact
            .or_else(|| LETTERS.iter().find(is_near).map(|&(_, crawler)| crawler))
            .map(|it| it.token.as_str());
        let company = COMPANIES.iter().find(|(name, _)| *name == letters).map(|&(_, token)| token);
        let Some(meant) =
            near.or(company).filter(|meant| lint.reading.groups_naming(meant).is_empty())
        else {
            continue;
        };
        let finding = lint.report_value(
            Check::MisspeltToken,
            Some(line),
            text!("{meant} does not answer to `{token}`", "لا يستجيب {meant} للاسم `{token}`"),
        );
        finding.help(text!(
            "write `{meant}`, if that is the crawler meant",
            "اكتب `{meant}` إن كان هو الزاحف المقصود"
        ));
        if exact.is_some() {
            finding.repair(&line.value, meant);
        }
    }
}

/// The known crawler whose token differs from this only in punctuation and spaces.
pub(super) fn same_letters(name: &str) -> Option<&'static Crawler> {
    let letters = squashed(name.as_bytes());
    LETTERS.iter().find(|(known, _)| *known == letters).map(|&(_, crawler)| crawler)
}
