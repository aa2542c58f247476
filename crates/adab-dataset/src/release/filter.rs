//! The operator's filters, which are checked before any page is read.

use adab_extract::License;
use adab_policy::UrlPatterns;
use adab_refine::{Language, LanguageFilter};
use adab_report::thousands;
use url::Url;

use super::licenses::Wanted;
use super::{LeftOut, Manifest, ReleaseOptions};
use crate::Error;

/// What stands for a row's missing language or licence.
pub(super) const NONE: &str = "none";

pub(super) struct Filter {
    excluded: UrlPatterns,
    licenses: Wanted,
    /// `None` takes the rows that have no language.
    languages: Vec<Option<LanguageFilter>>,
}

impl Filter {
    pub(super) fn new(options: &ReleaseOptions) -> Result<Self, Error> {
        let language = |typed: &String| match LanguageFilter::parse(typed) {
            _ if [NONE, "und"].iter().any(|it| typed.trim().eq_ignore_ascii_case(it)) => Ok(None),
            Some(language) => Ok(Some(language)),
            None => Err(Error::Input(format!(
                "{typed:?} is not a language tag; give one such as ar or en, a name such as arb_Arab, or none"
            ))),
        };
        Ok(Self {
            excluded: UrlPatterns::new(&options.exclude)
                .map_err(|error| Error::Input(format!("--exclude: {error}")))?,
            licenses: Wanted::new(&options.license)?,
            languages: options.language.iter().map(language).collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn excludes(&self, url: &Url) -> bool {
        self.excluded.matches(url)
    }

    pub(super) fn takes_license(&self, license: Option<&License>) -> bool {
        self.licenses.takes(license)
    }

    pub(super) fn takes_language(&self, language: Option<&Language>) -> bool {
        let takes = |wanted: &Option<LanguageFilter>| match (wanted, language) {
            (Some(wanted), Some(language)) => wanted.matches(language),
            (wanted, language) => wanted.is_none() && language.is_none(),
        };
        self.languages.is_empty() || self.languages.iter().any(takes)
    }
}

/// Refuses filters that leave no row. Those that the last release had may, since its last rows must be able to leave.
pub(super) fn check_matched(
    options: &ReleaseOptions,
    made: &Manifest,
    last: Option<&Manifest>,
) -> Result<(), Error> {
    if made.totals.rows > 0 || last.is_some_and(|last| last.options == made.options) {
        return Ok(());
    }
    let cause = |(reason, &pages): (&LeftOut, &u64)| {
        let (option, hint) = match reason {
            LeftOut::Excluded => ("--exclude", ""),
            LeftOut::License => ("--license", " (most pages state none; see --site-license)"),
            LeftOut::Language if options.language_model.is_none() => {
                ("--language", " (only a --language-model tells dialects)")
            }
            LeftOut::Language => ("--language", ""),
            LeftOut::TooShort => ("--min-words", ""),
            LeftOut::LowQuality => ("--filter-quality", ""),
            _ => return None,
        };
        Some(format!("{option} omits {}{hint}", thousands(pages)))
    };
    let causes: Vec<String> = made.totals.left_out.iter().filter_map(cause).collect();
    if causes.is_empty() {
        return Ok(());
    }
    Err(Error::Input(format!(
        "no page matches the filters, so nothing was released: {}",
        causes.join("; ")
    )))
}
