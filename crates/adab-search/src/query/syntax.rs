//! The operators of a query: `"a phrase"`, `-word` and `site:`. Whatever is not plainly one of them is words.

use adab_policy::{host_of, parse_host, parse_url};

use crate::words::site_term;

/// Each opening quote with its closing one.
const QUOTES: [(char, char); 5] = [('"', '"'), ('“', '”'), ('”', '“'), ('«', '»'), ('„', '“')];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Parsed<'a> {
    /// The words and phrases that pages are ranked by, without quotes.
    pub words: String,
    /// A page must have each of these.
    pub phrases: Vec<&'a str>,
    /// A page must have none of these words and phrases.
    pub excluded: Vec<&'a str>,
    /// The [terms](site_term) of the sites that a page must be on one of, and of those that it must not be on.
    pub sites: Vec<String>,
    pub excluded_sites: Vec<String>,
}

pub(super) fn parse(query: &str) -> Parsed<'_> {
    let (mut parsed, mut words) = (Parsed::default(), Vec::new());
    let mut rest = query.trim_start();
    while !rest.is_empty() {
        // `--force` and `-5` are words, as a manual writes them.
        let negated = rest
            .strip_prefix('-')
            .filter(|it| it.starts_with(char::is_alphabetic) || quoted(it).is_some());
        let start = negated.unwrap_or(rest);
        let phrase = quoted(start);
        let (text, after) = phrase.or(start.split_once(char::is_whitespace)).unwrap_or((start, ""));
        match (site(text).filter(|_| phrase.is_none()), negated) {
            (Some(site), None) => parsed.sites.push(site),
            (Some(site), Some(_)) => parsed.excluded_sites.push(site),
            (None, Some(_)) => parsed.excluded.push(text),
            (None, None) => {
                parsed.phrases.extend(phrase.map(|(phrase, _)| phrase));
                words.push(text);
            }
        }
        rest = after.trim_start();
    }
    // Nobody asks only for what pages lack, so `-Wall` by itself is a word.
    if words.is_empty() && parsed.sites.is_empty() {
        words = std::mem::take(&mut parsed.excluded);
    }
    Parsed { words: words.join(" "), ..parsed }
}

/// The phrase that a text begins with, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.split_once(close))
}

fn site(word: &str) -> Option<String> {
    let place = word
        .get("site:".len()..)
        .filter(|_| word[.."site:".len()].eq_ignore_ascii_case("site:"))?;
    let place = place.trim_start_matches(['*', '.']);
    match parse_url(place) {
        Ok(url) => Some(site_term(host_of(&url), url.path())),
        // A top-level domain alone is no URL.
        Err(_) => Some(site_term(parse_host(&format!("a.{place}")).ok()?.strip_prefix("a.")?, "")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn operators_are_read_as_search_engines_read_them() {
        let parsed = parse(
            "«شاي أخضر» time-out -asyncio -\"event loop\" SITE:www.a.example/docs/ -site:org --all",
        );
        assert_eq!(parsed.words, "شاي أخضر time-out --all");
        assert_eq!(
            (parsed.phrases, parsed.excluded),
            (vec!["شاي أخضر"], vec!["asyncio", "event loop"])
        );
        assert_eq!(parsed.sites, [site_term("a.example", "/docs")]);
        assert_eq!(parsed.excluded_sites, [site_term("org", "")]);
    }

    #[test]
    fn what_is_not_plainly_an_operator_is_words() {
        for (query, words) in
            [("\"salt", "\"salt"), ("-Wall", "Wall"), ("a - b", "a - b"), ("site: a", "site: a")]
        {
            assert_eq!(parse(query), Parsed { words: words.into(), ..Parsed::default() });
        }
    }

    proptest! {
        #![proptest_config(adab_testkit::seeded(500))]

        #[test]
        fn any_text_is_a_query(query in "(site:|[-\"«»aع./ ]){0,12}") {
            prop_assert!(parse(&query).words.len() <= 2 * query.len());
        }
    }
}
