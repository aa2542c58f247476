//! The syntax of `X-Robots-Tag` and of robots meta tags (U8).

use jiff::Timestamp;

use crate::date::any_date;
use crate::{Rule, Signal, Source, is_quote, name};

/// Directives without a value that give no rule. Knowing them tells `otherbot: follow` from an unknown `key:value`.
const OTHER_FLAGS: [&str; 15] = [
    "all",
    "index",
    "follow",
    "nofollow",
    "archive",
    "cache",
    "snippet",
    "noimageindex",
    "notranslate",
    "indexifembedded",
    "nositelinkssearchbox",
    "nopagereadaloud",
    "noodp",
    "noydir",
    "noyaca",
];
const OTHER_KEYS: [&str; 2] = ["max-image-preview", "max-video-preview"];

fn is_flag(word: &str) -> bool {
    OTHER_FLAGS.contains(&word)
        || Rule::ALL.iter().any(|rule| rule.definition().flags.contains(&word))
}

fn is_key(word: &str) -> bool {
    OTHER_KEYS.contains(&word)
        || Rule::ALL.iter().any(|rule| rule.definition().keys.contains(&word))
}

/// Whether some word of a tag's content is a robots directive.
pub fn has_directive(value: &str) -> bool {
    let value = value.to_ascii_lowercase().replace(is_quote, " ");
    value.split([',', ';', ' ', ':']).any(|word| is_flag(word) || is_key(word))
}

/// One header line or meta tag, with those of its directives that are addressed to a crawler.
pub(crate) struct Tag<'a> {
    pub signal: &'a Signal,
    /// Whether it addresses the crawler by its token.
    pub names_token: bool,
    /// Names and values in lower case. A flag's value is empty.
    directives: Vec<(String, String)>,
}

impl<'a> Tag<'a> {
    /// The tags among a URL's signals that may address everyone or the token.
    pub fn all(signals: &'a [Signal], token: &'a str) -> impl Iterator<Item = Self> {
        let is_tag = move |signal: &&Signal| {
            let is_meta = signal.source == Source::Meta
                && (signal.name == "robots" || signal.name.eq_ignore_ascii_case(token));
            is_meta || signal.name == name::ROBOTS_TAG
        };
        signals.iter().filter(is_tag).map(move |signal| Self::read(signal, token))
    }

    fn read(signal: &'a Signal, token: &str) -> Self {
        let text = signal.value.to_ascii_lowercase().replace(is_quote, " ");
        let names_token = signal.name.eq_ignore_ascii_case(token);
        let mut tag = Self { signal, names_token, directives: Vec::new() };
        let mut is_addressed = true;
        let mut parts = text.split([',', ';', '،']).peekable();
        while let Some(mut rest) = parts.next() {
            while let Some((before, after)) = rest.split_once(':') {
                let mut words = before.split_whitespace();
                let key = words.next_back().unwrap_or_default();
                if is_addressed {
                    words.for_each(|flag| tag.add(flag, ""));
                }
                rest = after.trim_start();
                if is_key(key) {
                    if is_addressed {
                        tag.add(key, value_of(key, rest, parts.peek().copied()));
                    }
                    rest = rest.split_once(' ').map_or("", |(_value, more)| more);
                } else if matches!(key, "*" | "all" | "robots") || key.eq_ignore_ascii_case(token) {
                    is_addressed = true;
                    tag.names_token |= key.eq_ignore_ascii_case(token);
                } else if is_flag(key) {
                    if is_addressed {
                        tag.add(key, "");
                    }
                } else if names_a_crawler(key, rest) {
                    is_addressed = false;
                }
            }
            if is_addressed {
                rest.split_whitespace().for_each(|flag| tag.add(flag, ""));
            }
        }
        tag
    }

    fn add(&mut self, name: &str, value: &str) {
        self.directives.push((name.to_owned(), value.to_owned()));
    }

    pub fn has(&self, flag: &str) -> bool {
        self.directives.iter().any(|(name, _)| name == flag)
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.directives.iter().filter(move |(name, _)| name == key).map(|(_, value)| &**value)
    }

    /// The most characters in a snippet. `nosnippet` makes it 0.
    pub fn max_snippet(&self) -> Option<usize> {
        let lengths = self.values("max-snippet").filter_map(|length| length.parse().ok());
        lengths.chain(self.has("nosnippet").then_some(0)).min()
    }

    pub fn unavailable_after(&self) -> Option<Timestamp> {
        let dates = self.values("unavailable_after").chain(self.values("unavailable-after"));
        dates.filter_map(any_date).min()
    }

    pub fn is_noindex(&self, now: Timestamp) -> bool {
        self.has("noindex")
            || self.has("none")
            || self.unavailable_after().is_some_and(|time| time <= now)
    }
}

/// A date may hold blanks, and the comma after its weekday puts it into the next part. Other values are one word.
fn value_of<'t>(key: &str, rest: &'t str, next_part: Option<&'t str>) -> &'t str {
    if !key.starts_with("unavailable") {
        rest.split_whitespace().next().unwrap_or_default()
    } else if rest.contains(|c: char| c.is_ascii_digit()) {
        rest
    } else {
        next_part.unwrap_or_default()
    }
}

/// Tells a crawler's name from the key of a directive that we do not know, which must not cancel those after it.
fn names_a_crawler(word: &str, after_colon: &str) -> bool {
    let next = after_colon.split([' ', '\t', ':']).next().unwrap_or_default();
    let looks_like_one = ["bot", "spider", "crawler"].iter().any(|part| word.contains(part));
    word.starts_with(|c: char| c.is_ascii_alphabetic())
        && !word.starts_with("max-")
        && (looks_like_one || is_flag(next) || is_key(next))
}

/// The directives addressed to everyone or to the token, added up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Directives {
    /// `index` or `all`, which lift nothing.
    pub index: bool,
    /// `noindex`, `none`, or an `unavailable_after` that has passed.
    pub noindex: bool,
    /// `nofollow` or `none`.
    pub nofollow: bool,
    /// `noai`.
    pub noai: bool,
    /// `noimageai`.
    pub noimageai: bool,
    /// The most characters in a snippet. `nosnippet` makes it 0.
    pub max_snippet: Option<usize>,
    /// The earliest `unavailable_after`, passed or not.
    pub unavailable_after: Option<Timestamp>,
}

impl Directives {
    /// Reads the directives among a URL's signals.
    pub fn read(signals: &[Signal], token: &str, now: Timestamp) -> Self {
        let tags: Vec<Tag> = Tag::all(signals, token).collect();
        let has = |flag| tags.iter().any(|tag| tag.has(flag));
        Self {
            index: has("index") || has("all"),
            noindex: tags.iter().any(|tag| tag.is_noindex(now)),
            nofollow: has("nofollow") || has("none"),
            noai: has("noai"),
            noimageai: has("noimageai"),
            max_snippet: tags.iter().filter_map(Tag::max_snippet).min(),
            unavailable_after: tags.iter().filter_map(Tag::unavailable_after).min(),
        }
    }

    /// The directives that limit a use without refusing it, as signals that say the same of other content.
    pub fn limits(&self) -> Vec<Signal> {
        let snippet = self.max_snippet.map(|length| format!("max-snippet:{length}"));
        let expiry = self.unavailable_after.map(|time| format!("unavailable_after: {time}"));
        snippet
            .into_iter()
            .chain(expiry)
            .map(|value| Signal::new(Source::Header, name::ROBOTS_TAG, value))
            .collect()
    }
}
