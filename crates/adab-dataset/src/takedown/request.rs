//! Reads what someone asks to have taken down, as they wrote it in an email.

use std::str::FromStr;

use adab_folder::Target;
use adab_policy::{UrlError, host_of, parse_host, parse_url};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;
use url::Url;

/// A URL, a prefix, a record id or a domain, as a person types it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// What it may mean, the most literal first. The first that the crawl knows counts, and otherwise all do.
    pub(super) readings: Vec<Target>,
}

/// Why text names nothing that can be taken down. Erasing cannot be undone, so nothing is guessed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RequestError {
    /// A broken URL, or none.
    #[error(transparent)]
    Url(#[from] UrlError),
    /// A word.
    #[error("not a URL, a domain or a record id of 32 hexadecimal digits")]
    Unknown,
    /// A domain such as `co.uk`.
    #[error("a public suffix, which covers the sites of many owners")]
    PublicSuffix,
    /// A host and port, or a wildcard that is not a whole folder's.
    #[error(
        "give a page as a whole URL, a folder as example.org/2026/*, or a site as a domain with no port or path"
    )]
    Ambiguous,
}

impl FromStr for Request {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        let text = unquoted(text);
        let bare = text.trim_end_matches(ends_sentence);
        let readings = if const_hex::decode_to_array::<_, 16>(bare).is_ok() && bare.len() == 32 {
            vec![Target::Id(bare.to_ascii_lowercase())]
        } else if !bare.contains(['/', '?', '#']) {
            vec![Target::Domain(domain(bare)?)]
        } else if bare.ends_with('*') {
            vec![Target::Prefix(prefix(bare)?)]
        } else {
            pages(text)?.into_iter().map(Target::Page).collect()
        };
        Ok(Self { readings })
    }
}

fn ends_sentence(c: char) -> bool {
    matches!(c, '.' | ',' | ';' | ':' | '!' | '?' | ')' | '،' | '؛' | '؟' | '。' | '，')
}

/// The text without the direction marks, brackets or quotes around it, and what follows those.
fn unquoted(text: &str) -> &str {
    const PAIRS: [(char, char); 8] = [
        ('<', '>'),
        ('(', ')'),
        ('"', '"'),
        ('\'', '\''),
        ('“', '”'),
        ('”', '“'),
        ('‘', '’'),
        ('«', '»'),
    ];
    let is_padding = |c: char| {
        c.is_whitespace()
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let text = text.trim_matches(is_padding);
    let inside = PAIRS.iter().find_map(|&(open, close)| {
        let (inside, after) = text.strip_prefix(open)?.rsplit_once(close)?;
        after.chars().all(|c| ends_sentence(c) || is_padding(c)).then_some(inside)
    });
    inside.map_or(text, |inside| inside.trim_matches(is_padding))
}

/// The pages that text may name. Its last marks may be the sentence's, and a space may be a wiki's underscore.
fn pages(text: &str) -> Result<Vec<Url>, RequestError> {
    const MOST_MARKS: usize = 4;
    let endings = std::iter::successors(Some(text), |text| text.strip_suffix(ends_sentence));
    let mut urls = Vec::new();
    for text in endings.take(MOST_MARKS) {
        let url = match parse_url(text) {
            Err(cause) if urls.is_empty() && !text.ends_with(ends_sentence) => {
                return Err(cause.into());
            }
            Err(_) => continue,
            Ok(url) => unwrapped(&url).unwrap_or(url),
        };
        let in_wiki = parse_url(&url.as_str().replace("%20", "_"))?;
        for url in [url, in_wiki] {
            if !urls.contains(&url) {
                urls.push(url);
            }
        }
    }
    if urls.is_empty() { Err(RequestError::Unknown) } else { Ok(urls) }
}

/// The page behind a link that was copied from search results, a social network or a mail filter.
fn unwrapped(url: &Url) -> Option<Url> {
    let parameter = |name: &str| {
        url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    };
    let site = psl::domain_str(host_of(url))?;
    let inner = match (site.split('.').next()?, url.path()) {
        ("google", "/url") => parameter("url").or_else(|| parameter("q"))?,
        ("google", path) => path.strip_prefix("/amp/s/")?.to_owned(),
        ("bing", "/ck/a") => {
            String::from_utf8(URL_SAFE_NO_PAD.decode(parameter("u")?.strip_prefix("a1")?).ok()?)
                .ok()?
        }
        ("duckduckgo", "/l/") => parameter("uddg")?,
        ("facebook", "/l.php") => parameter("u")?,
        ("outlook", _) => parameter("url")?,
        ("yahoo", path) => {
            let escaped = path.split('/').find_map(|segment| segment.strip_prefix("RU="))?;
            percent_decode_str(escaped).decode_utf8().ok()?.into_owned()
        }
        _ => return None,
    };
    let inner = parse_url(&inner).ok()?;
    Some(unwrapped(&inner).unwrap_or(inner))
}

fn prefix(text: &str) -> Result<Url, RequestError> {
    let folder = text.strip_suffix("/*").filter(|folder| !folder.contains(['*', '?', '#']));
    let url = folder.and_then(|folder| parse_url(&format!("{folder}/")).ok());
    url.ok_or(RequestError::Ambiguous)
}

fn domain(text: &str) -> Result<String, RequestError> {
    let text = text.trim_start_matches("*.").trim_start_matches('.');
    let host = parse_host(text).map_err(|_| RequestError::Unknown)?;
    if host.starts_with('[') && (text.ends_with(']') || !text.starts_with('[')) {
        return Ok(host);
    }
    let suffix = psl::suffix(host.as_bytes()).filter(|suffix| *suffix == &*host);
    // The URL Standard would read a bare number as an address.
    let is_number = host != text && host.parse::<std::net::Ipv4Addr>().is_ok();
    if text.contains(':') && !text.contains('@') {
        Err(RequestError::Ambiguous)
    } else if suffix.is_some_and(|suffix| suffix.typ() == Some(psl::Type::Icann)) {
        Err(RequestError::PublicSuffix)
    } else if text.contains('@') || is_number || (!host.contains('.') && host != "localhost") {
        Err(RequestError::Unknown)
    } else {
        Ok(host)
    }
}

impl Request {
    /// The normalised URL, id or domain, which holds no password (I2).
    pub(super) fn name(&self) -> String {
        match &self.readings[0] {
            Target::Url(url) | Target::Page(url) => url.to_string(),
            Target::Prefix(url) => format!("{url}*"),
            Target::Id(name) | Target::Domain(name) => name.clone(),
            Target::Record(_) | Target::Text(_) => unreachable!("a request names neither"),
        }
    }

    /// The pages that it may name.
    pub fn urls(&self) -> impl Iterator<Item = &Url> {
        self.readings.iter().filter_map(|reading| match reading {
            Target::Page(url) => Some(url),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn u12_a_url_is_read_as_it_comes_in_an_email() {
        let meant = Url::parse("https://w.example/wiki/Paris,_Texas").unwrap();
        for written in [
            "<https://w.example/wiki/Paris,_Texas>.",
            "\u{200f}«https://w.example/wiki/Paris,_Texas»،",
            "https://w.example/wiki/Paris,_Texas،",
            "https://w.example/wiki/Paris,_Texas).",
            "w.example/wiki/Paris, Texas",
            "https://www.google.com.eg/url?sa=t&url=https%3A%2F%2Fw.example%2Fwiki%2FParis%2C_Texas&usg=x",
            "https://www.bing.com/ck/a?!&&p=1&u=a1aHR0cHM6Ly93LmV4YW1wbGUvd2lraS9QYXJpcyxfVGV4YXM&ntb=1",
            "https://eur01.safelinks.protection.outlook.com/?url=https://duckduckgo.com/l/?uddg=https://w.example/wiki/Paris,_Texas",
        ] {
            assert!(
                written.parse::<Request>().unwrap().urls().any(|url| *url == meant),
                "{written}"
            );
        }
    }
}
