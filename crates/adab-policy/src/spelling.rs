//! The spellings of a URL that people and sites use for one page.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::redundancy::is_tracking;
use crate::{duplicate_key, host_of, origin_of};

const INDEX_FILES: [&str; 5] =
    ["/index.html", "/index.htm", "/index.php", "/default.aspx", "/default.asp"];

/// A key that is equal for URLs which differ only in their scheme, `www`, final slash, index file, escapes, Unicode
/// form, session ids, tracking parameters or the order of their parameters.
pub fn page_key(url: &Url) -> String {
    let host = host_of(url);
    let mut key = host.strip_prefix("www.").unwrap_or(host).to_owned();
    if let Some(port) = url.port() {
        key += &format!(":{port}");
    }
    let plain = duplicate_key(url);
    let rest = &plain[origin_of(url).len()..];
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let folder = INDEX_FILES.iter().find_map(|name| path.strip_suffix(name)).unwrap_or(path);
    key += &unescaped(folder.trim_end_matches('/'));

    let parameters = query
        .split('&')
        .filter(|it| !it.is_empty() && !is_tracking(it.split('=').next().unwrap_or_default()));
    let mut parameters: Vec<_> = parameters.map(unescaped).collect();
    parameters.sort_unstable();
    if !parameters.is_empty() {
        key += &format!("?{}", parameters.join("&"));
    }
    key
}

/// A page's key without its query, and then the key of each folder above it.
pub fn folders_of(key: &str) -> impl Iterator<Item = &str> {
    let path = key.split('?').next();
    std::iter::successors(path, |path| Some(path.rsplit_once('/')?.0))
}

/// Escapes that are not of UTF-8 stay, or all names in an older encoding would look alike. So does an escaped `?`.
fn unescaped(text: &str) -> Cow<'_, str> {
    match percent_decode_str(text).decode_utf8() {
        Ok(Cow::Owned(plain)) => {
            ComposingNormalizerBorrowed::new_nfc().normalize(&plain).replace('?', "%3F").into()
        }
        _ => text.into(),
    }
}
