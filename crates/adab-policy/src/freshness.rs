//! Whether, and how, a page is asked for again (P9).

use std::time::Duration;

use http::{HeaderMap, HeaderValue, header};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::pace::later;
use crate::stop::header_date;

const DAY: Duration = Duration::from_secs(24 * 3600);
/// Sitemaps often keep a stale `lastmod`, and a page may opt out meanwhile, so it is trusted only this long.
const LASTMOD_TRUST: Duration = DAY.saturating_mul(30);

/// What a response said about its own reuse.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validators {
    /// When the server last confirmed the page.
    pub checked_at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    etag: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_modified: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lifetime: Option<Duration>,
    #[serde(default, skip_serializing_if = "Duration::is_zero")]
    age: Duration,
}

impl Validators {
    /// Reads a response that ended at `done_at`.
    pub fn read(headers: &HeaderMap, done_at: Timestamp) -> Self {
        let text = |name| Some(headers.get(name)?.to_str().ok()?.to_owned());
        Self {
            checked_at: done_at,
            etag: text(header::ETAG),
            last_modified: text(header::LAST_MODIFIED),
            lifetime: lifetime(headers, done_at),
            age: Duration::from_secs(
                text(header::AGE).and_then(|age| age.parse().ok()).unwrap_or(0),
            ),
        }
    }

    /// The validators after a 304, which repeats only the headers that changed.
    pub fn confirmed(&self, headers: &HeaderMap, done_at: Timestamp) -> Self {
        let new = Self::read(headers, done_at);
        Self {
            etag: new.etag.or_else(|| self.etag.clone()),
            last_modified: new.last_modified.or_else(|| self.last_modified.clone()),
            lifetime: new.lifetime.or(self.lifetime),
            ..new
        }
    }

    /// Why the page need not be asked for now, if there is a reason.
    pub fn still_good(
        &self,
        now: Timestamp,
        sitemap_lastmod: Option<Timestamp>,
    ) -> Option<&'static str> {
        if now < later(self.checked_at, self.lifetime.unwrap_or_default().saturating_sub(self.age))
        {
            return Some("fresh by its Cache-Control");
        }
        // A `lastmod` is often a bare date, which covers a whole day.
        let unchanged = later(sitemap_lastmod?, DAY) < self.checked_at
            && now < later(self.checked_at, LASTMOD_TRUST);
        unchanged.then_some("unchanged by its sitemap's lastmod")
    }

    /// The headers that make a request conditional.
    pub fn conditions(&self) -> HeaderMap {
        [(header::IF_NONE_MATCH, &self.etag), (header::IF_MODIFIED_SINCE, &self.last_modified)]
            .into_iter()
            .filter_map(|(name, value)| {
                Some((name, HeaderValue::from_str(value.as_deref()?).ok()?))
            })
            .collect()
    }

    /// The value for `If-Range`, which takes a date or a strong entity tag (RFC 9110 13.1.5).
    pub fn if_range(&self) -> Option<&str> {
        self.etag
            .as_deref()
            .filter(|etag| !etag.starts_with("W/"))
            .or(self.last_modified.as_deref())
    }
}

/// RFC 9111 4.2.1, for a private cache.
fn lifetime(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let mut max_age = None;
    let lines = headers.get_all(header::CACHE_CONTROL).iter().filter_map(|line| line.to_str().ok());
    for directive in lines
        .flat_map(|line| line.split(','))
        .map(|directive| directive.trim().to_ascii_lowercase())
    {
        if directive == "no-cache" || directive == "no-store" {
            return Some(Duration::ZERO);
        }
        if let Some(seconds) = directive.strip_prefix("max-age=") {
            max_age
                .get_or_insert(Duration::from_secs(seconds.trim_matches('"').parse().unwrap_or(0)));
        }
    }
    max_age.or_else(|| {
        let expires = header_date(headers, header::EXPIRES)?;
        Some(
            expires
                .duration_since(header_date(headers, header::DATE).unwrap_or(now))
                .try_into()
                .unwrap_or_default(),
        )
    })
}
