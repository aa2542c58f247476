//! The parts of a page that schema.org's `hasPart` and `cssSelector` mark as paid.
//!
//! Sites write JSON-LD by hand, and a refusal must not be lost to a stray comma, so only brackets and strings are
//! followed. A selector is reduced to one of its names, which may withhold more than it asks but never less.

use std::sync::LazyLock;

use adab_scan::tokenizer::{Name, Tokenizer};
use foldhash::HashSet;
use memchr::memmem::Finder;

use crate::block::contains_ignoring_case;

const SELECTOR: &str = "cssSelector";
/// How far from a selector its flag is looked for.
const REACH: usize = 2000;

#[derive(Default)]
pub(crate) struct PaidParts {
    /// Classes and ids.
    names: HashSet<Vec<u8>>,
    tags: HashSet<Name>,
    attributes: HashSet<Vec<u8>>,
}

impl PaidParts {
    /// The parts that any of a page's versions names.
    pub fn of<const N: usize>(versions: [&str; N]) -> Self {
        let mut parts = PaidParts::default();
        for html in versions {
            parts.read(html);
        }
        parts
    }

    fn read(&mut self, html: &str) {
        static MENTIONS: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(SELECTOR));
        for at in MENTIONS.find_iter(html.as_bytes()) {
            let before = &html[html.floor_char_boundary(at.saturating_sub(REACH))..at];
            let after = &html[at + SELECTOR.len()..html.floor_char_boundary(at + REACH)];
            let selectors = in_json(before, after).or_else(|| in_microdata(before, after));
            for selector in selectors.unwrap_or_default().split(',') {
                self.add(selector.trim_matches(|c: char| c.is_whitespace() || "\"'\\".contains(c)));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.tags.is_empty() && self.attributes.is_empty()
    }

    /// Whether the start tag that was just read is that of a paid part.
    #[inline]
    pub(super) fn has(&self, tag: Name, tokens: &Tokenizer<'_>) -> bool {
        let is_named = |value: &[u8]| {
            value.split(u8::is_ascii_whitespace).any(|name| self.names.contains(name))
        };
        !self.is_empty()
            && (self.tags.contains(&tag)
                || ["class", "id"]
                    .into_iter()
                    .filter_map(|name| tokens.attribute(name))
                    .any(is_named)
                || tokens.attributes().iter().any(|(name, _)| self.attributes.contains(*name)))
    }

    fn add(&mut self, selector: &str) {
        let name_at = |text: &str| {
            let end = text.find(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
            text.as_bytes()[..end.unwrap_or(text.len())].to_vec()
        };
        // What follows a sibling combinator is not inside what precedes it, and `:not(.free)` names no paid part.
        let subject = selector.rsplit(['+', '~']).next().unwrap_or_default();
        let subject = subject.split(':').next().unwrap_or_default().trim();
        if let Some(at) = subject.rfind(['.', '#']) {
            self.names.insert(name_at(&subject[at + 1..]));
        } else if let Some(at) = subject.rfind('[') {
            self.attributes.insert(name_at(&subject[at + 1..]));
        } else if let Some(last) =
            subject.rsplit([' ', '>']).find(|part| !matches!(*part, "" | "*"))
        {
            // Sites often leave out the dot of a class.
            self.tags.insert(Name::new(last.as_bytes()));
            self.names.insert(name_at(last));
        }
        self.names.remove(&[][..]);
    }
}

fn says_paid(text: &str) -> bool {
    text.split("isAccessibleForFree").skip(1).any(|rest| {
        contains_ignoring_case(rest.split([',', '>']).next().unwrap_or_default(), "false")
    })
}

/// The selectors after the key, if the object that they are in is not free.
fn in_json<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let value =
        after.trim_start_matches(['\\', '"', '\'']).trim_start().strip_prefix(':')?.trim_start();
    if !says_paid(before.rsplit('{').next()?) && !says_paid(after.split('}').next()?) {
        return None;
    }
    match value.strip_prefix('[') {
        Some(list) => {
            let ends_list =
                |&(at, _): &(usize, &str)| list[at + 1..].trim_start().starts_with([',', '}']);
            Some(&list[..list.match_indices(']').find(ends_list).map_or(list.len(), |(at, _)| at)])
        }
        None => {
            let value = value.trim_start_matches('\\');
            let quote = value.chars().next().filter(|quote| "\"'".contains(*quote))?;
            value[1..].split(quote).next()
        }
    }
}

/// The `content` of `<meta itemprop=cssSelector>`, if the item that it is in is not free.
fn in_microdata<'a>(before: &'a str, after: &'a str) -> Option<&'a str> {
    let tag = [before.rsplit('<').next()?, after.split('>').next()?];
    let item = [before.rsplit("itemscope").next()?, after.split("itemscope").next()?];
    if !tag[0].contains("itemprop") || !item.into_iter().any(says_paid) {
        return None;
    }
    let value = tag.into_iter().find_map(|part| part.split_once("content="))?.1;
    value.trim_start_matches(['"', '\'']).split(['"', '\'']).next()
}
