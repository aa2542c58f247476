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

const BOT_WORDS: [&str; 4] = ["bot", "crawler", "spider", "fetcher"];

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
    // A program may also just say "spider", or give a URL or a mailbox. Its product, or the URL's host, names it then.
    let (mut product, mut hint) = (None, None);
    let mut previous: &[u8] = b"";
    let mut rest = user_agent;
    let may_have_mailbox = user_agent.contains(&b'@');
    while let Some(start) = rest.iter().position(|&byte| IN_WORD[usize::from(byte)]) {
        // After a slash comes a version or a part of a URL, never a name.
        let after_slash = start > 0 && rest[start - 1] == b'/';
        rest = &rest[start..];
        let length = rest.iter().position(|&byte| !IN_WORD[usize::from(byte)]);
        let word;
        (word, rest) = rest.split_at(length.unwrap_or(rest.len()));
        if after_slash {
            if matches!(previous, b"http" | b"https") {
                hint = Some(word);
                previous = word;
            }
            continue;
        }
        if !previous.eq_ignore_ascii_case(b"like") {
            if let Some(crawler) = registry.get(word).filter(|it| it.kind != Kind::ControlToken) {
                return Visitor::Known(crawler);
            }
            let is_bare = BOT_WORDS.iter().any(|bare| word.eq_ignore_ascii_case(bare.as_bytes()));
            if is_bare || (may_have_mailbox && is_mailbox(word)) {
                hint = hint.or(Some(word));
            } else if names_a_bot(word) || (previous.is_empty() && is_tool(word)) {
                unlisted = unlisted.or(Some(word));
            } else if matches!(previous, b"" | b"compatible")
                && !matches!(word, b"Mozilla" | b"MSIE" | b"compatible" | b"http" | b"https")
            {
                product = Some(word);
            }
        }
        previous = word;
    }
    unlisted.or(hint.map(|hint| product.unwrap_or(hint))).map_or(Visitor::Other, Visitor::Unlisted)
}

/// Apps put `Name@1.2` and `2.0@3x` in their User-Agents, so the domain must end in letters.
fn is_mailbox(word: &[u8]) -> bool {
    let ending = word.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    word.contains(&b'@') && ending.len() >= 2 && ending.iter().all(u8::is_ascii_alphabetic)
}

fn is_tool(word: &[u8]) -> bool {
    TOOLS.iter().any(|tool| word.eq_ignore_ascii_case(tool.as_bytes()))
}

fn names_a_bot(word: &[u8]) -> bool {
    word.split(|&byte| byte == b'-' || byte == b'_').any(|part| {
        // The last letter rules out most words.
        if !matches!(part.last(), Some(b't' | b'T' | b'r' | b'R')) {
            return false;
        }
        let ends_with = |end: &[u8]| {
            part.len() >= end.len() && part[part.len() - end.len()..].eq_ignore_ascii_case(end)
        };
        // Cubot makes phones.
        BOT_WORDS.iter().any(|end| ends_with(end.as_bytes()))
            && !part.eq_ignore_ascii_case(b"cubot")
    })
}
