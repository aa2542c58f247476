//! The operator's `--include` and `--exclude`.

use adab_policy::{AsUrl, parse_url};
use percent_encoding::percent_decode_str;
use regex::{Regex, RegexSet};

use crate::{Error, Options};

/// The compiled `--include` and `--exclude` options.
pub struct Patterns {
    include: RegexSet,
    exclude: RegexSet,
}

impl Patterns {
    /// Compiles them, or says which is wrong.
    pub fn new(options: &Options) -> Result<Self, Error> {
        let compile = |option, patterns: &[String]| {
            RegexSet::new(patterns.iter().map(|pattern| with_literal_url(pattern)))
                .map_err(|error| Error::Input(format!("{option}: {error}")))
        };
        Ok(Self {
            include: compile("--include", &options.include)?,
            exclude: compile("--exclude", &options.exclude)?,
        })
    }

    /// Whether `--exclude` rules the URL out.
    pub fn excludes(&self, url: &dyn AsUrl) -> bool {
        !self.exclude.is_empty() && matches(&self.exclude, url)
    }

    /// Whether the URL is included, and not excluded.
    pub fn admit(&self, url: &dyn AsUrl) -> bool {
        (self.include.is_empty() || matches(&self.include, url)) && !self.excludes(url)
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

/// Patterns are tried on the decoded URL too, so that they can be written in Arabic.
fn matches(patterns: &RegexSet, url: &dyn AsUrl) -> bool {
    patterns.is_match(url.as_str())
        || (url.as_str().contains('%')
            && patterns.is_match(&percent_decode_str(url.as_str()).decode_utf8_lossy()))
}
