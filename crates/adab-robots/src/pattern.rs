//! A single pattern, for the other formats that borrow robots.txt's syntax.

use crate::glob::Target;
use crate::{Dialect, normalise};

/// A path pattern with `*` and a final `$`. Two spellings of one pattern are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pattern(Box<str>);

impl Pattern {
    /// Any text is a pattern. The empty one matches everything, with no specificity.
    pub fn new(pattern: &str) -> Self {
        Self::from_bytes(pattern.as_bytes())
    }

    /// For a pattern that may be in a legacy encoding.
    pub fn from_bytes(pattern: &[u8]) -> Self {
        Self(String::from_utf8_lossy(&normalise::pattern(pattern, Dialect::Rfc).0).into())
    }

    /// Whether it matches an absolute URL or a path, in raw UTF-8 or percent-encoded.
    pub fn matches(&self, url_or_path: &str) -> bool {
        Target::new(url_or_path, Dialect::Rfc).matches(self.0.as_bytes(), 0)
    }

    /// Of two patterns that match, the one with more of this wins.
    pub fn specificity(&self) -> usize {
        self.0.len()
    }

    /// The normalised pattern, which is ASCII.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The path pattern that a `Content-Signal` or `Content-Usage` value starts with, if any, and the statement after it.
pub fn split_usage_path(value: &str) -> (Option<&str>, &str) {
    if !value.starts_with(['/', '*']) {
        return (None, value);
    }
    let (path, statement) = value.split_once([' ', '\t']).unwrap_or((value, ""));
    (Some(path), statement.trim())
}
