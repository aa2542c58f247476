//! The key that replay tools look a URL up by: its SURT form, canonicalised as the Internet Archive does.

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};
use regex::Regex;
use url::Url;

const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%');

/// Each removes a session id from a path or a query in lower case, and keeps the groups around it.
static PATH_SESSION: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^(.*/)\((?:(?:[a-z]\([0-9a-z]{24}\))+|[0-9a-z]{24})\)/([^?]+\.aspx.*)$")
});
static QUERY_SESSIONS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        "jsessionid=[0-9a-z]{32}",
        "phpsessid=[0-9a-z]{32}",
        "sid=[0-9a-z]{32}",
        "aspsessionid[a-z]{8}=[a-z]{24}",
        "cfid=[^&]+&cftoken=[^&]+",
    ]
    .map(|id| regex(&format!("^(.*){id}(?:&(.*))?$")))
});

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub(super) fn of(url: &Url) -> String {
    let host = adab_policy::host_of(url).trim_matches(['[', ']']);
    let is_www = |label: &str| {
        label.strip_prefix("www").is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_digit()))
    };
    let host = host.split_once('.').filter(|(first, _)| is_www(first)).map_or(host, |(_, it)| it);
    let host = host.rsplit('.').collect::<Vec<_>>().join(",");
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{host}{port}){}{}", path(url), query(url))
}

fn path(url: &Url) -> String {
    let path = least_escaped(url.path());
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." if segments.pop().is_some() => {}
            _ => segments.push(segment),
        }
    }
    segments.retain(|segment| !segment.is_empty());
    PATH_SESSION.replace(&format!("/{}", segments.join("/")), "$1$2").into_owned()
}

fn query(url: &Url) -> String {
    let Some(mut query) = url.query().map(least_escaped) else { return String::new() };
    for session in QUERY_SESSIONS.iter() {
        query = session.replace(&query, "$1$2").into_owned();
    }
    let mut parameters: Vec<&str> = query.split('&').collect();
    parameters.sort_by_key(|it| it.split_once('=').map_or((*it, None), |(k, v)| (k, Some(v))));
    if query.is_empty() { query } else { format!("?{}", parameters.join("&")) }
}

/// In lower case, with every layer of escapes undone and then only what must be escaped.
fn least_escaped(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    while let std::borrow::Cow::Owned(decoded) = percent_decode(&bytes).into() {
        bytes = decoded;
    }
    percent_encode(&bytes, ESCAPED).to_string().to_ascii_lowercase()
}
