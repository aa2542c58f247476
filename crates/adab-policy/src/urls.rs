//! The one form that URLs and hosts take, and the keys that tell them apart.

use std::borrow::Cow;
use std::net::IpAddr;

use sha2::{Digest, Sha256};
use url::{Host, Position, Url};

/// Why text is not a URL that can be crawled. It never repeats the text, which may hold a password (I2).
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    /// Another scheme.
    #[error("only http and https URLs can be crawled")]
    Scheme,
    /// A word or a number.
    #[error("neither a URL nor a domain name")]
    NotADomain,
    /// Several URLs, or a URL and other text.
    #[error("more than one URL; put each on a line of its own")]
    Several,
    /// Broken by the URL Standard.
    #[error("not a valid URL: {0}")]
    Invalid(#[from] url::ParseError),
}

/// Reads a URL as a person types it. A bare domain means https.
pub fn parse_url(text: &str) -> Result<Url, UrlError> {
    // A URL that is copied from right-to-left text brings invisible direction marks with it.
    let is_mark = |c| matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text = text.trim_matches(|c: char| c.is_whitespace() || is_mark(c));
    if text.rfind("http") > Some(0)
        && text
            .split_whitespace()
            .skip(1)
            .any(|word| word.starts_with("http://") || word.starts_with("https://"))
    {
        return Err(UrlError::Several);
    }
    let first = text.find([':', '/', '?', '#']).map_or("", |end| &text[end..]);
    let url = if first.starts_with(":/") {
        Url::parse(text)?
    } else {
        parse_bare(text.strip_prefix("//").unwrap_or(text))?
    };
    normalise(url).ok_or(UrlError::Scheme)
}

fn parse_bare(text: &str) -> Result<Url, UrlError> {
    let authority = text.split(['/', '?', '#']).next().unwrap_or_default();
    let url = Url::parse(&format!("https://{text}")).map_err(|_| UrlError::NotADomain)?;
    let plausible = match url.host() {
        _ if authority.is_empty() || authority.contains('@') => false,
        Some(Host::Domain(name)) => {
            name == "localhost"
                || (is_host_name(name) && (name.contains('.') || url.port().is_some()))
        }
        // The URL Standard would read "3.14" as an address.
        Some(Host::Ipv4(address)) => authority.starts_with(&address.to_string()),
        Some(Host::Ipv6(_)) => true,
        None => false,
    };
    if plausible { Ok(url) } else { Err(UrlError::NotADomain) }
}

fn is_host_name(name: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && label.bytes().all(|b| b.is_ascii_alphanumeric() || matches!(b, b'-' | b'_'))
    };
    name.strip_suffix('.').unwrap_or(name).split('.').all(is_label)
}

/// Reads a host as a person types it, alone or in a URL, into the form of [`host_of`].
pub fn parse_host(text: &str) -> Result<String, UrlError> {
    let text = text.trim();
    let url = match text.parse::<IpAddr>() {
        Ok(IpAddr::V6(address)) => parse_url(&format!("https://[{address}]"))?,
        _ if text.contains("://") => parse_url(text)?,
        _ => parse_url(&format!("https://{text}"))?,
    };
    match url.host() {
        Some(Host::Domain(name)) if !is_host_name(name) => Err(UrlError::NotADomain),
        _ => Ok(host_of(&url).to_owned()),
    }
}

/// Drops user information (I2), the fragment and the host's final dot. `None` unless it is http or https.
pub fn normalise(mut url: Url) -> Option<Url> {
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    url.set_fragment(None);
    if !url.username().is_empty() || url.password().is_some() {
        url.set_password(None).ok()?;
        url.set_username("").ok()?;
    }
    let plain_host = match url.host()? {
        Host::Domain(name) if name.ends_with('.') => Some(name.trim_end_matches('.').to_owned()),
        // One machine must not count as two hosts.
        Host::Ipv6(address) => address.to_ipv4_mapped().map(|address| address.to_string()),
        _ => None,
    };
    if let Some(host) = plain_host {
        url.set_host(Some(&host)).ok()?;
    }
    Some(url)
}

/// The host that pace and stops belong to.
pub fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default()
}

/// A host, then each domain above it.
pub fn domains_of(host: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(host), |domain| Some(domain.split_once('.')?.1))
}

/// The scheme, host and port that robots.txt belongs to.
pub fn origin_of(url: &Url) -> &str {
    &url[..Position::BeforePath]
}

/// The SHA-256 of some bytes, in lower-case hex.
pub fn sha256_hex(bytes: &[u8]) -> String {
    const_hex::encode(Sha256::digest(bytes))
}

/// A record's id: the first half of the SHA-256 of its normalised URL, in hex.
pub fn record_id(url: &str) -> String {
    const_hex::encode(&Sha256::digest(url)[..16])
}

/// A 64-bit key for some text, the same in every release.
pub fn fingerprint(text: &str) -> i64 {
    let digest = Sha256::digest(text);
    i64::from_be_bytes(std::array::from_fn(|i| digest[i]))
}

/// A form that is equal for URLs that name one page: escapes are normalised and session ids left out.
/// It is only a key. Requests use the URL as it was written.
pub fn duplicate_key(url: &Url) -> Cow<'_, str> {
    let key = if has_session_id(url) {
        Cow::Owned(without_session_ids(url))
    } else {
        Cow::Borrowed(url.as_str())
    };
    if key.contains('%') { Cow::Owned(with_normal_escapes(&key)) } else { key }
}

/// Whether the URL holds a visitor id under one of the names that web frameworks give it.
pub fn has_session_id(url: &Url) -> bool {
    let in_path = url.path().split(';').skip(1);
    in_path.chain(url.query().unwrap_or_default().split(['&', ';'])).any(is_session_parameter)
}

fn is_session_parameter(parameter: &str) -> bool {
    const ALWAYS: [&str; 7] =
        ["jsessionid", "phpsessid", "cfid", "cftoken", "oscsid", "zenid", "sessid"];
    // These also name stories and conference sessions, so the value must look like a token.
    const WHEN_LONG: [&str; 3] = ["sid", "sessionid", "session_id"];
    let Some((name, value)) = parameter.split_once('=') else { return false };
    let named = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
    named(&ALWAYS)
        || name.get(..12).is_some_and(|start| start.eq_ignore_ascii_case("aspsessionid"))
        || (named(&WHEN_LONG)
            && value.len() >= 26
            && value.bytes().all(|b| b.is_ascii_alphanumeric()))
}

fn without_session_ids(url: &Url) -> String {
    let without = |text: &str| {
        let mut parts = text.split(';');
        let first = parts.next();
        first
            .into_iter()
            .chain(parts.filter(|part| !is_session_parameter(part)))
            .collect::<Vec<_>>()
            .join(";")
    };
    let mut key = origin_of(url).to_owned();
    key += &url.path().split('/').map(without).collect::<Vec<_>>().join("/");
    let parameters = url.query().into_iter().flat_map(|query| query.split(['&', ';']));
    for (index, parameter) in
        parameters.filter(|parameter| !is_session_parameter(parameter)).enumerate()
    {
        key.push(if index == 0 { '?' } else { '&' });
        key += parameter;
    }
    key
}

/// Upper-case hex, and unreserved characters unescaped (RFC 3986 6.2.2).
pub(crate) fn with_normal_escapes(text: &str) -> String {
    let mut parts = text.split('%');
    let mut normal = String::with_capacity(text.len());
    normal += parts.next().unwrap_or_default();
    for part in parts {
        let hex = part.get(..2).filter(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()));
        match hex.and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
                normal.push(byte.into())
            }
            _ => normal.extend(
                ['%']
                    .into_iter()
                    .chain(hex.unwrap_or_default().chars().map(|c| c.to_ascii_uppercase())),
            ),
        }
        normal += &part[hex.map_or(0, str::len)..];
    }
    normal
}
