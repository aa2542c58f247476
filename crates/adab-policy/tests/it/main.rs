//! The policy's decisions, as pure functions.

mod answers;
mod properties;
mod redundancy;
mod signals;
mod urls;

use adab_policy::{Identity, Policy};
use http::{HeaderMap, HeaderName, HeaderValue};
use jiff::Timestamp;
use url::Url;

fn policy() -> Policy {
    Policy::new(Identity::new("adab", "team@example.org", None).unwrap())
}

fn now() -> Timestamp {
    "2027-03-03T10:00:00Z".parse().unwrap()
}

/// A URL, or a path on `https://a.example`.
fn url(text: &str) -> Url {
    Url::parse("https://a.example/").unwrap().join(text).unwrap()
}

fn headers(lines: &[(&str, &str)]) -> HeaderMap {
    let line = |(name, value): &(&str, &str)| {
        (name.parse::<HeaderName>().unwrap(), HeaderValue::from_bytes(value.as_bytes()).unwrap())
    };
    lines.iter().map(line).collect()
}
