//! Which hosts belong to the audited site.

use adab_policy::{domains_of, host_of};
use url::Url;

/// A host, its `www` twin, and the subdomains of the shorter of the two.
pub(crate) struct Site {
    /// The host without `www`.
    base: String,
    is_domain: bool,
}

impl Site {
    pub(crate) fn of(url: &Url) -> Self {
        let host = host_of(url);
        // What follows `www` in www.gov.uk is a public suffix, whose subdomains are other people's sites.
        let is_own = |name: &&str| url.domain().is_some() && psl::domain_str(name).is_some();
        let base = host.strip_prefix("www.").filter(is_own).unwrap_or(host);
        Self { base: base.to_owned(), is_domain: is_own(&base) }
    }

    pub(super) fn holds(&self, url: &Url) -> bool {
        host_of(url) == self.base
            || (self.is_domain && domains_of(host_of(url)).any(|domain| domain == self.base))
    }

    /// Whether the URL is on the host itself, with or without `www`.
    pub(crate) fn is_front(&self, url: &Url) -> bool {
        host_of(url) == self.base || host_of(url).strip_prefix("www.") == Some(&self.base)
    }

    /// The same URL with `www` added or taken away.
    pub(super) fn twin(&self, url: &Url) -> Option<Url> {
        if !self.is_domain || !self.is_front(url) || self.base.starts_with("www.") {
            return None;
        }
        let with_www = format!("www.{}", self.base);
        let mut twin = url.clone();
        twin.set_host(Some(if host_of(url) == self.base { &with_www } else { &self.base })).ok()?;
        Some(twin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_its_host_its_twin_and_its_subdomains() {
        let url = |host: &str| Url::parse(&format!("https://{host}/")).unwrap();
        for (audited, other, holds, twin) in [
            ("www.example.org", "shop.example.org", true, Some("example.org")),
            ("example.org", "badexample.org", false, Some("www.example.org")),
            ("blog.example.org", "example.org", false, Some("www.blog.example.org")),
            ("www.gov.uk", "other.gov.uk", false, None),
            ("github.io", "someone.github.io", false, None),
            ("127.0.0.1", "127.0.0.1:8080", true, None),
        ] {
            let site = Site::of(&url(audited));
            assert_eq!(site.holds(&url(other)), holds, "{audited}");
            assert_eq!(site.twin(&url(audited)), twin.map(url), "{audited}");
        }
    }
}
