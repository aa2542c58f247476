//! The licence in a response's `Link` headers (RFC 8288).

use std::cell::LazyCell;

use url::Url;

use super::{License, strictest};
use crate::html::tree::lists;
use crate::metadata::{is_rsl, resolve};

/// The licence in the values of a response's `Link` headers, as in `<URL>; rel="license"`.
///
/// `url` is that of the response. RSL documents, and links whose `anchor` is something else, do not count.
pub fn license_in_link_header<'a>(
    values: impl IntoIterator<Item = &'a str>,
    url: &str,
) -> Option<License> {
    let base = LazyCell::new(|| Url::parse(url).ok());
    let license = |link: &str| {
        let (target, parameters) = link.trim_start().strip_prefix('<')?.split_once('>')?;
        let parameter = |name: &str| {
            let mut pairs = split_unquoted(parameters, ';').filter_map(|pair| pair.split_once('='));
            pairs
                .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
                .map(|(_, value)| value.trim().trim_matches('"'))
        };
        let is_ours =
            parameter("anchor").is_none_or(|anchor| resolve(base.as_ref(), anchor) == *base);
        let counts = lists(parameter("rel")?, "license")
            && !parameter("type").is_some_and(is_rsl)
            && is_ours;
        resolve(base.as_ref(), target).filter(|_| counts).map(License::at)
    };
    strictest(values.into_iter().flat_map(|value| split_unquoted(value, ',')).filter_map(license))
}

/// Splits at the separators that are outside `"…"` and `<…>`.
fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut closer, mut escaped) = (None, false);
    text.split(move |c: char| {
        match (closer, c) {
            _ if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some(end), _) if c == end => closer = None,
            (None, '"') => closer = Some('"'),
            (None, '<') => closer = Some('>'),
            (None, _) => return c == separator,
            _ => {}
        }
        false
    })
}
