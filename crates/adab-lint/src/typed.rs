//! A URL, a path or a crawler's name as an owner types it. Every box and argument is read here.

use std::net::Ipv4Addr;

use adab_bots::{Visitor, registry};
use adab_i18n::in_letters;
use adab_robots::{Agent, Dialect, is_direction_mark, is_invisible};

/// Endings that make a name a file's, although some are top-level domains too.
const FILE_ENDINGS: &str = "html htm php asp aspx jsp cgi pdf txt xml json css js jpg jpeg png gif svg webp ico zip \
                            gz xz bz db md sh py rb ts do mov old bak";
/// Apart from those of countries, the top-level domains that make a name a host's with no slash after it.
const DOMAINS: &str = "com org net edu gov int info biz app dev blog news shop store site online xyz example test local";

/// The URL or path that a browser would ask for.
///
/// `cart/`, `backup.zip` and `Special:Search` get their slash. Direction marks, which come with text that is copied
/// from a right-to-left page, are dropped. So is what was copied along with the URL, and `..` is resolved.
pub fn as_meant(typed: &str) -> String {
    let plain = plain(typed);
    let url = url_within(&plain).split('#').next().unwrap_or_default();
    let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let address = with_slashes_mended(address);
    let (origin, path) = split_origin(&address);
    format!("{}/{}{query}", origin.trim_start_matches('/'), without_dots(path))
}

/// The URL in a line that was copied from a log, a list, a spreadsheet, a Markdown link or robots.txt.
fn url_within(line: &str) -> &str {
    let Some(slash) = line.find('/') else { return line };
    let lead = &line[..slash];
    if lead.contains('?') {
        return line;
    }
    let scheme = ["https:", "http:"].into_iter().find(|scheme| lead.ends_with(scheme));
    let (before, url) = line.split_at(slash - scheme.map_or(0, str::len));
    let ends: &[char] = match before.chars().next_back() {
        None => &['\t'],
        Some('<') => &['>'],
        Some('(') => &[')', ' '],
        Some('\'') => &['\''],
        Some('"') => &['"'],
        Some(' ' | '\t') => &[' ', '\t'],
        Some(_) if scheme.is_some() => &[' ', '\t'],
        Some(_) => return line,
    };
    url.split(ends).next().unwrap_or(url)
}

/// Browsers take a backslash for a slash, and forgive a scheme that has lost its colon or a slash.
fn with_slashes_mended(address: &str) -> String {
    let address = address.replace('\\', "/");
    for scheme in ["https", "http"] {
        let Some(rest) = address.strip_prefix(scheme) else { continue };
        if rest.starts_with(":/") || rest.starts_with("//") {
            return format!("{scheme}://{}", rest.trim_start_matches([':', '/']));
        }
    }
    address
}

/// The path and query of what was typed, in letters. This is what the rules are compared with.
pub fn path_meant(typed: &str) -> String {
    let meant = as_meant(typed);
    let (_, path) = split_origin(&meant);
    in_letters(path).unwrap_or_else(|| path.to_owned())
}

/// The token that was meant. People also paste `GPTBot/1.2`, a whole User-Agent, or a line of robots.txt.
pub fn token_meant(typed: &str) -> String {
    let plain = plain(typed);
    let labelled =
        plain.split_once(':').filter(|(key, _)| key.trim().eq_ignore_ascii_case("user-agent"));
    let agent = labelled.map_or(&*plain, |(_, value)| value.trim());
    let first = match Agent::of_value(agent.as_bytes(), Dialect::Rfc) {
        Agent::Token(token) => token,
        _ => agent,
    };
    match registry().classify(agent.as_bytes()) {
        Visitor::Known(crawler) => crawler.token.clone(),
        Visitor::Unlisted(name) if first == "Mozilla" => String::from_utf8_lossy(name).into(),
        _ => respelt(agent).unwrap_or(first).to_owned(),
    }
}

/// The major crawler whose token this is, but for its spaces and hyphens: `GPT Bot`, or `Claude User`.
fn respelt(name: &str) -> Option<&'static str> {
    let letters = squashed(name.as_bytes());
    let mut tokens = registry().major().map(|crawler| crawler.token.as_str());
    tokens.find(|token| squashed(token.as_bytes()) == letters)
}

/// Letters and digits only, in lower case.
pub(crate) fn squashed(text: &[u8]) -> String {
    text.iter()
        .filter(|byte| byte.is_ascii_alphanumeric())
        .map(|&byte| char::from(byte.to_ascii_lowercase()))
        .collect()
}

fn plain(typed: &str) -> String {
    let is_padding = |it: char| {
        it.is_whitespace() || is_invisible(it) || matches!(it, '"' | '“' | '”' | '«' | '»' | '`')
    };
    typed.trim_matches(is_padding).replace(|it| is_direction_mark(it) || it == '\u{200B}', "")
}

/// The scheme and host, if there are any, and the rest.
pub(crate) fn split_origin(text: &str) -> (&str, &str) {
    let scheme = text
        .split_once("://")
        .filter(|(scheme, _)| scheme.bytes().all(|it| it.is_ascii_alphabetic()));
    let after_scheme = scheme.map_or(text.strip_prefix("//").unwrap_or(text), |(_, rest)| rest);
    let (host, rest) =
        after_scheme.split_at(after_scheme.find(['/', '?', '#']).unwrap_or(after_scheme.len()));
    match scheme.is_some() || is_host(host, rest.starts_with('/')) {
        true => text.split_at(text.len() - rest.len()),
        false => ("", text),
    }
}

/// Whether a name with no scheme before it is a host's, and not a file's or a folder's.
fn is_host(name: &str, has_path: bool) -> bool {
    let name = name.to_lowercase();
    let (name, has_port) = match name.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => (name, true),
        _ => (&*name, false),
    };
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|it| it.is_alphanumeric() || it == '-')
    };
    if name == "localhost"
        || name.parse::<Ipv4Addr>().is_ok()
        || (name.starts_with('[') && name.ends_with(']'))
    {
        return true;
    }
    let Some((_, ending)) = name.rsplit_once('.') else { return has_port && has_path };
    let is_among = |words: &str| words.split(' ').any(|word| word == ending);
    let is_domain =
        ending.len() >= 2 && ending.chars().all(char::is_alphabetic) && !is_among(FILE_ENDINGS);
    let is_common = ending.len() == 2 || !ending.is_ascii() || is_among(DOMAINS);
    name.split('.').all(is_label)
        && (has_port
            || name.starts_with("www.")
            || ending.starts_with("xn--")
            || (is_domain && (has_path || is_common)))
}

/// A path without its first slash, and with `.` and `..` resolved (RFC 3986, 5.2.4).
fn without_dots(path: &str) -> String {
    let mut kept = Vec::new();
    let mut segments = path.strip_prefix('/').unwrap_or(path).split('/').peekable();
    while let Some(segment) = segments.next() {
        match segment.to_ascii_lowercase().replace("%2e", ".").as_str() {
            "." => {}
            ".." => _ = kept.pop(),
            _ => {
                kept.push(segment);
                continue;
            }
        }
        if segments.peek().is_none() {
            kept.push("");
        }
    }
    kept.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gets_its_slash_and_a_url_stays() {
        let paths = [
            "cart",
            "cart/a.b",
            "خاص/",
            "About.HTML",
            "index.php/a",
            "backup.zip",
            ".env",
            "Special:Search",
            "db.sql",
            "v1.2/a",
            "?a",
            "",
        ];
        for path in paths {
            assert_eq!(as_meant(path), format!("/{path}"));
        }
        for url in [
            "/a",
            "//a",
            "example.org/a",
            "localhost/a",
            "host:80/a",
            "https://a/b",
            "مثال.السعودية/a",
            "/a?u=http://b/../c",
        ] {
            assert_eq!(as_meant(url), url);
        }
    }

    #[test]
    fn the_path_is_the_one_that_a_browser_would_ask_for() {
        for (typed, path) in [
            ("\u{200F}/خاص/\u{200E}x ", "/خاص/x"),
            ("HTTPS://a.example/%d8%ae#b", "/خ"),
            ("/blog/../wp-admin/", "/wp-admin/"),
            ("/a/b/%2e%2E", "/a/"),
            ("//example.com/a", "/a"),
            ("example.sa", "/"),
            ("/wp-\u{200B}admin/", "/wp-admin/"),
            ("<https://example.com/a>", "/a"),
            ("[Title](https://example.com/a)", "/a"),
            ("view-source:https://example.com/a", "/a"),
            ("GET /a HTTP/1.1", "/a"),
            ("Disallow: /a", "/a"),
            ("'/a',", "/a"),
            ("/a\tTitle", "/a"),
            ("Title\thttps://example.com/a\t12", "/a"),
            ("https:/example.com/a", "/a"),
            ("https//example.com/a", "/a"),
            ("\\a\\b?c\\d", "/a/b?c\\d"),
            ("my files/a b", "/my files/a b"),
            ("go?to=https://example.com/a", "/go?to=https://example.com/a"),
        ] {
            assert_eq!(path_meant(typed), path);
        }
    }

    #[test]
    fn a_token_is_found_in_whatever_is_pasted() {
        for (typed, token) in [
            ("gptbot/1.2", "GPTBot"),
            ("\u{200F}User-agent: Google-Extended", "Google-Extended"),
            (
                "Mozilla/5.0 (KHTML, like Gecko); compatible; GPTBot/1.2; +https://openai.com/gptbot",
                "GPTBot",
            ),
            ("Mozilla/5.0 (compatible; NewBot/1.0)", "NewBot"),
            ("gleaner/2 (like GPTBot)", "gleaner"),
            ("*", "*"),
            ("GPT-Bot", "GPTBot"),
            ("Claude User", "Claude-User"),
        ] {
            assert_eq!(token_meant(typed), token);
        }
    }
}
