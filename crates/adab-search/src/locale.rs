//! The languages and regions of pages and searchers.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Country domains that are sold to everyone, and so say nothing about a site's readers.
const GENERIC_DOMAINS: [&str; 12] =
    ["ai", "cc", "co", "eu", "fm", "gg", "io", "me", "nu", "to", "tv", "ws"];

/// A language, such as `ar`. It is read from a BCP 47 tag, whose other parts are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Language(pub(crate) u32);

/// A country, by its two-letter code, such as `EG`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region(pub(crate) u32);

/// Up to three letters, as one number that is never 0.
fn pack(code: &str, longest: usize) -> Option<u32> {
    let fits =
        (2..=longest).contains(&code.len()) && code.bytes().all(|it| it.is_ascii_alphabetic());
    fits.then(|| code.bytes().fold(0, |all, it| all << 8 | u32::from(it.to_ascii_lowercase())))
}

fn subtags(tag: &str) -> impl Iterator<Item = &str> {
    tag.trim().split(['-', '_'])
}

impl FromStr for Language {
    type Err = &'static str;

    fn from_str(tag: &str) -> Result<Self, Self::Err> {
        let code = subtags(tag).next().unwrap_or_default();
        let code = if code.eq_ignore_ascii_case("no") { "nb" } else { code };
        pack(code, 3).map(Self).ok_or("a language is a code such as ar, en or pt-BR")
    }
}

impl Language {
    pub(crate) fn code(self) -> String {
        self.0.to_be_bytes().into_iter().filter(|&byte| byte != 0).map(char::from).collect()
    }
}

impl FromStr for Region {
    type Err = &'static str;

    fn from_str(code: &str) -> Result<Self, Self::Err> {
        let code = if code.trim().eq_ignore_ascii_case("uk") { "gb" } else { code.trim() };
        pack(code, 2).map(Self).ok_or("a region is a country's two-letter code, such as EG")
    }
}

impl Region {
    /// A page's region: that of its host's country domain, else that of its language tag.
    pub(crate) fn of_page(host: &str, language_tag: Option<&str>) -> Option<Self> {
        let domain = host.rsplit_once('.').map(|(_, top)| top);
        let domain = domain.filter(|top| !GENERIC_DOMAINS.contains(top));
        let in_tag = subtags(language_tag.unwrap_or_default()).skip(1);
        domain.into_iter().chain(in_tag).find_map(|code| code.parse().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_placed_by_its_country_domain_and_else_by_its_language_tag() {
        let region = |host, tag| Region::of_page(host, Some(tag));
        assert_eq!(region("news.example.eg", "en-US"), "EG".parse().ok());
        assert_eq!(region("example.io", "zh-Hant-TW"), "tw".parse().ok());
        assert_eq!(region("example.co.uk", "en"), "GB".parse().ok());
        assert_eq!(region("127.0.0.10", "ar"), None);
    }
}
