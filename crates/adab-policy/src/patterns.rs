//! The regular expressions that an operator gives to `--include` and `--exclude`.

use percent_encoding::percent_decode_str;
use regex::{Regex, RegexSet};

use crate::{AsUrl, parse_url};

/// Patterns of URLs.
pub struct UrlPatterns(RegexSet);

impl UrlPatterns {
    /// Compiles them, or says which is wrong.
    pub fn new(patterns: &[String]) -> Result<Self, regex::Error> {
        RegexSet::new(patterns.iter().map(|pattern| with_literal_url(pattern))).map(Self)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any of them matches. They are tried on the decoded URL too, so that they can be written in Arabic.
    pub fn matches(&self, url: &dyn AsUrl) -> bool {
        if self.is_empty() {
            return false;
        }
        let url = url.as_str();
        self.0.is_match(url)
            || (url.contains('%') && self.0.is_match(&percent_decode_str(url).decode_utf8_lossy()))
    }
}

/// A pattern that is a whole URL also stands for that very URL, since people paste URLs, and `?` or `(` in one would
/// otherwise keep it from matching itself.
fn with_literal_url(pattern: &str) -> String {
    let is_url = pattern.starts_with("http://") || pattern.starts_with("https://");
    let (true, Ok(url)) = (is_url, parse_url(pattern)) else { return pattern.to_owned() };
    let decoded = percent_decode_str(url.as_str()).decode_utf8_lossy();
    let literal = format!("^(?:{}|{})$", regex::escape(url.as_str()), regex::escape(&decoded));
    if Regex::new(pattern).is_ok() { format!("{literal}|{pattern}") } else { literal }
}
