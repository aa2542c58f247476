//! The licences that a release keeps, and those that the operator declares for whole sites.

use adab_extract::License;
use adab_folder::page_key;
use adab_policy::parse_url;
use url::Url;

use super::filter::NONE;
use crate::Error;

/// What stands for a licence without an SPDX identifier.
pub(super) const OTHER: &str = "other";
const OPEN: &str = "open";

/// What may follow the name of a licence that is given without its version.
const VERSIONS: [&str; 8] = ["", "-4.0", "-3.0", "-2.0", "-1.0", "-only", "-3.0-only", "-1.3-only"];

/// The values of `--license`, in lower case.
pub(super) struct Wanted(Vec<String>);

impl Wanted {
    pub(super) fn new(typed: &[String]) -> Result<Self, Error> {
        let check = |typed: &String| {
            if let Some(license) = License::parse(typed.trim()) {
                return Ok(license.as_str().to_ascii_lowercase());
            }
            let name = typed.trim().to_ascii_lowercase().replace([' ', '_'], "-");
            let is_known = |version| License::parse(&format!("{name}{version}")).is_some();
            if [NONE, OPEN, OTHER, "bsd"].contains(&&*name) || VERSIONS.iter().any(is_known) {
                return Ok(name);
            }
            Err(Error::Input(format!(
                "{typed:?} is not a licence that adab knows; give an SPDX identifier such as CC-BY-4.0, \
                 CC-BY for every version, or open, other or none"
            )))
        };
        typed.iter().map(check).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn takes(&self, license: Option<&License>) -> bool {
        self.0.is_empty() || self.0.iter().any(|wanted| is_named(wanted, license))
    }
}

fn is_named(wanted: &str, license: Option<&License>) -> bool {
    let Some(license) = license else { return wanted == NONE };
    let family = license.family();
    match wanted {
        OTHER => license.spdx.is_none(),
        // These are the conditions that the Open Definition does not admit.
        OPEN => family.is_some_and(|name| !name.contains("-NC") && !name.contains("-ND")),
        _ => [Some(license.as_str()), family.as_deref()].into_iter().flatten().any(|name| {
            // `cc-by` is every version of CC BY, and not CC BY-NC.
            match name.to_ascii_lowercase().strip_prefix(wanted).map(str::as_bytes) {
                Some([] | b"-only") => true,
                Some([b'-', next, ..]) => next.is_ascii_digit(),
                _ => false,
            }
        }),
    }
}

/// A licence that the operator has read on one page of a site, and that holds for its other pages.
pub(super) struct Declared {
    /// A host with or without `www`, and perhaps a folder of it.
    pub(super) site: String,
    pub(super) license: License,
    pub(super) page: Url,
}

impl Declared {
    /// Reads the values of `--site-license`, and puts the narrowest site first.
    pub(super) fn all(typed: &[String]) -> Result<Vec<Self>, Error> {
        let parse = |typed: &String| {
            Self::parse(typed)
                .map_err(|cause| Error::Input(format!("--site-license {typed}: {cause}")))
        };
        let mut all = typed.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        all.sort_by_key(|it| std::cmp::Reverse((it.site.len(), it.license.strictness())));
        Ok(all)
    }

    fn parse(typed: &str) -> Result<Self, String> {
        let [site, license, page] =
            typed.splitn(3, [',', '،']).map(str::trim).collect::<Vec<_>>()[..]
        else {
            return Err("give the site, its licence and the page that states it, \
                        as example.org,CC-BY-4.0,https://example.org/terms"
                .to_owned());
        };
        let url = |text| parse_url(text).map_err(|error| error.to_string());
        let unknown = || {
            format!("{license:?} is neither a known SPDX identifier, with its version, nor a URL")
        };
        Ok(Self {
            site: page_key(&url(site)?),
            license: License::parse(license).ok_or_else(unknown)?,
            page: url(page)?,
        })
    }

    /// The declared licence of a page, unless the page's own is at least as strict.
    pub(super) fn of<'a>(all: &'a [Self], url: &Url, own: Option<&License>) -> Option<&'a Self> {
        if all.is_empty() {
            return None;
        }
        let page = page_key(url);
        let covers = |it: &&Self| {
            page.strip_prefix(&it.site)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
        };
        let is_stricter =
            |it: &&Self| own.is_none_or(|own| it.license.strictness() > own.strictness());
        all.iter().find(covers).filter(is_stricter)
    }
}
