//! Keeps the rows of some languages and licences.

use super::LeftOut;
use super::content::Reading;
use crate::Error;

/// What stands for a row's missing language or licence.
pub(super) const NONE: &str = "none";

pub(super) struct Filter {
    languages: Vec<String>,
    licenses: Vec<String>,
}

impl Filter {
    pub(super) fn new(languages: &[String], licenses: &[String]) -> Result<Self, Error> {
        let tidy = |text: &String| text.trim().to_ascii_lowercase().replace([' ', '_'], "-");
        let language = |typed: &String| {
            // Text tells a language, and not a region: `ar-EG` means `ar`.
            let tag = tidy(typed);
            match tag.split('-').next().unwrap_or_default() {
                "und" | NONE => Ok(NONE.to_owned()),
                code if (2..=3).contains(&code.len())
                    && code.bytes().all(|b| b.is_ascii_lowercase()) =>
                {
                    Ok(code.to_owned())
                }
                _ => Err(Error::Input(format!(
                    "{typed:?} is not a language tag; give one such as ar or en, or none"
                ))),
            }
        };
        Ok(Self {
            languages: languages.iter().map(language).collect::<Result<_, _>>()?,
            licenses: licenses.iter().map(tidy).collect(),
        })
    }

    pub(super) fn objection(&self, reading: &Reading) -> Option<LeftOut> {
        let language = reading.language.and_then(|tag| tag.split('-').next()).unwrap_or(NONE);
        if !self.languages.is_empty() && !self.languages.iter().any(|wanted| wanted == language) {
            return Some(LeftOut::Language);
        }
        let license = reading.license.as_ref().map_or(NONE, adab_extract::License::as_str);
        let is_wanted = |wanted: &String| names_license(wanted, &license.to_ascii_lowercase());
        (!self.licenses.is_empty() && !self.licenses.iter().any(is_wanted))
            .then_some(LeftOut::License)
    }
}

/// `cc-by` is every version of CC BY, and not CC BY-NC.
fn names_license(wanted: &str, license: &str) -> bool {
    match license.strip_prefix(wanted).map(str::as_bytes) {
        Some([]) => true,
        Some([b'-', next, ..]) => next.is_ascii_digit(),
        _ => false,
    }
}
