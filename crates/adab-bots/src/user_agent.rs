//! Reads who a User-Agent says that it is.

use crate::{Crawler, Kind, Registry};

/// What a User-Agent claims.
#[derive(Clone, Copy, Debug)]
pub enum Visitor<'registry, 'a> {
    /// A crawler in the registry.
    Known(&'registry Crawler),
    /// A program that is not in it, with the word that seems to be its name.
    Unlisted(&'a [u8]),
    /// A browser, or anything else that does not show itself to be a program.
    Other,
}

/// HTTP libraries and tools, whose names start a User-Agent.
const TOOLS: [&str; 14] = [
    "curl",
    "wget",
    "python",
    "python-requests",
    "python-urllib",
    "python-httpx",
    "go-http-client",
    "java",
    "apache-httpclient",
    "libwww-perl",
    "scrapy",
    "axios",
    "node-fetch",
    "ruby",
];

static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut index = 0;
    while index < 256 {
        let byte = index as u8;
        table[index] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'@');
        index += 1;
    }
    table
};

pub(crate) fn classify<'r, 'a>(registry: &'r Registry, user_agent: &'a [u8]) -> Visitor<'r, 'a> {
    let mut unlisted = None;
    // The word that names a program which gives a URL but does not call itself a bot.
    let mut product = None;
    let mut gives_url = false;
    let mut previous: &[u8] = b"";
    let mut rest = user_agent;
    while let Some(start) = rest.iter().position(|&byte| IN_WORD[usize::from(byte)]) {
        // After a slash comes a version or a part of a URL, never a name.
        let after_slash = start > 0 && rest[start - 1] == b'/';
        rest = &rest[start..];
        let length = rest.iter().position(|&byte| !IN_WORD[usize::from(byte)]);
        let word;
        (word, rest) = rest.split_at(length.unwrap_or(rest.len()));
        if after_slash {
            continue;
        }
        if !previous.eq_ignore_ascii_case(b"like") {
            if let Some(crawler) = registry.get(word).filter(|it| it.kind != Kind::ControlToken) {
                return Visitor::Known(crawler);
            }
            if rest.starts_with(b"://") {
                gives_url = true;
            } else if names_a_bot(word) || (previous.is_empty() && is_tool(word)) {
                unlisted = unlisted.or(Some(word));
            } else if previous.is_empty() || previous == b"compatible" {
                product = Some(word);
            }
        }
        previous = word;
    }
    unlisted.or(product.filter(|_| gives_url)).map_or(Visitor::Other, Visitor::Unlisted)
}

fn is_tool(word: &[u8]) -> bool {
    TOOLS.iter().any(|tool| word.eq_ignore_ascii_case(tool.as_bytes()))
}

fn names_a_bot(word: &[u8]) -> bool {
    word.split(|&byte| byte == b'-' || byte == b'_').any(|part| {
        let ends_with = |end: &[u8]| {
            part.len() >= end.len() && part[part.len() - end.len()..].eq_ignore_ascii_case(end)
        };
        // Cubot makes phones.
        (ends_with(b"bot") && !part.eq_ignore_ascii_case(b"cubot"))
            || ends_with(b"crawler")
            || ends_with(b"spider")
            || ends_with(b"fetcher")
    })
}
