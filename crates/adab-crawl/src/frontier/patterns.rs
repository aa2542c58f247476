//! The operator's `--include` and `--exclude`.

use adab_policy::{AsUrl, UrlPatterns};

use crate::{Error, Options};

/// The compiled `--include` and `--exclude` options.
pub struct Patterns {
    include: UrlPatterns,
    exclude: UrlPatterns,
}

impl Patterns {
    /// Compiles them, or says which is wrong.
    pub fn new(options: &Options) -> Result<Self, Error> {
        let compile = |option, patterns: &[String]| {
            UrlPatterns::new(patterns).map_err(|error| Error::Input(format!("{option}: {error}")))
        };
        Ok(Self {
            include: compile("--include", &options.include)?,
            exclude: compile("--exclude", &options.exclude)?,
        })
    }

    /// Whether `--exclude` rules the URL out.
    pub fn excludes(&self, url: &dyn AsUrl) -> bool {
        self.exclude.matches(url)
    }

    /// Whether the URL is included, and not excluded.
    pub fn admit(&self, url: &dyn AsUrl) -> bool {
        (self.include.is_empty() || self.include.matches(url)) && !self.excludes(url)
    }
}
