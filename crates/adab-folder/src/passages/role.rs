//! Tells a page that owns its text from one that shows the text of another.
//!
//! Sites put `noindex` on archives, old revisions and print views. That must not cost the article a word.

use adab_extract::{Extract, PageType};
use adab_policy::{host_of, normalise};
use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::page_key;

/// Query parameters that ask for another view of a page, whatever their values.
const VIEW_PARAMETERS: [&str; 16] = [
    "amp",
    "curid",
    "diff",
    "embed",
    "mobileaction",
    "oldid",
    "preview",
    "print",
    "printable",
    "redirect",
    "replytocom",
    "rev",
    "revision",
    "uselang",
    "useskin",
    "veaction",
];
/// Query parameters that ask for a view when they have one of [`VIEWS`] as their value.
const MODE_PARAMETERS: [&str; 8] =
    ["action", "do", "format", "layout", "mode", "output", "tmpl", "view"];
const VIEWS: [&str; 13] = [
    "amp",
    "component",
    "diff",
    "edit",
    "embed",
    "history",
    "info",
    "print",
    "printable",
    "raw",
    "render",
    "revisions",
    "source",
];
/// Path segments that mark a view at the start or the end of a path.
const VIEW_SEGMENTS: [&str; 5] = ["amp", "embed", "print", "print.html", "revisions"];
/// How a wiki's generated pages begin: search results, differences and recent changes.
const SPECIAL_PAGES: [&str; 2] = ["special:", "خاص:"];
/// Path segments that come before the name of a listing.
const LISTING_SEGMENTS: [&str; 5] = ["author", "categories", "category", "tag", "tags"];
const LISTING_PARAMETERS: [&str; 6] = ["author", "cat", "paged", "s", "search", "tag"];

/// Whose text a page shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its own.
    Original,
    /// That of one other page, as a print view or an old revision does.
    View,
    /// That of the pages that it lists.
    Listing,
}

impl Role {
    /// A page's role, by its URL and its markup.
    pub fn of(page: &Extract, url: &Url) -> Self {
        match Self::of_url(url) {
            Self::Original if page.page_type.is_listing() || headings_lead_elsewhere(page, url) => {
                Self::Listing
            }
            role => role,
        }
    }

    /// A page's role, as far as its URL alone tells.
    pub fn of_url(url: &Url) -> Self {
        let path = percent_decode_str(url.path()).decode_utf8_lossy().to_lowercase();
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let query: Vec<(String, String)> = url
            .query_pairs()
            .map(|(name, value)| (name.to_lowercase(), value.to_lowercase()))
            .collect();
        if is_view(&segments, &query) {
            Self::View
        } else if is_listing(&segments, &query) {
            Self::Listing
        } else {
            Self::Original
        }
    }
}

fn is_view(segments: &[&str], query: &[(String, String)]) -> bool {
    let is_special = |name: &str| SPECIAL_PAGES.iter().any(|start| name.starts_with(start));
    let asks_for_view = |(name, value): &(String, String)| {
        VIEW_PARAMETERS.contains(&&**name)
            || (MODE_PARAMETERS.contains(&&**name) && VIEWS.contains(&&**value))
            || (name == "title" && is_special(value))
    };
    let has_view_segment = match segments {
        // An article may be called `/wiki/Print`.
        ["wiki", _] => false,
        // mdBook's whole book on one page.
        ["print.html"] => true,
        [first, .., last] => VIEW_SEGMENTS.contains(first) || VIEW_SEGMENTS.contains(last),
        _ => false,
    };
    has_view_segment || segments.iter().any(|it| is_special(it)) || query.iter().any(asks_for_view)
}

fn is_listing(segments: &[&str], query: &[(String, String)]) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_year = |text: &str| text.parse().is_ok_and(|year: u16| (1990..2100).contains(&year));
    match segments {
        [] | ["index.php"] => query.iter().any(|(name, _)| LISTING_PARAMETERS.contains(&&**name)),
        [.., kind, _] if LISTING_SEGMENTS.contains(kind) => true,
        [listing @ .., "page", _] if !listing.is_empty() => is_listing(listing, query),
        [year, date @ ..] if is_year(year) => {
            (1..=2).contains(&date.len()) && date.iter().all(|it| it.len() == 2 && is_number(it))
        }
        _ => false,
    }
}

/// Whether at least half of the headings are links to other pages of the site, as a listing's are.
fn headings_lead_elsewhere(page: &Extract, url: &Url) -> bool {
    let own_key = page_key(url);
    let is_elsewhere = |target: &Url| {
        site_of(host_of(target)) == site_of(host_of(url)) && !is_within(&own_key, &page_key(target))
    };
    let headings: HashSet<&str> = page.headings.iter().map(String::as_str).collect();
    let links = page.links.iter().filter(|link| headings.contains(&*link.text));
    let linked: HashSet<&str> = links
        .filter(|link| Url::parse(&link.url).is_ok_and(|target| is_elsewhere(&target)))
        .map(|link| &*link.text)
        .collect();
    // A menu may link to another page by the words of this one's headline.
    let is_own_headline = |text: &&str| page.title.as_deref() == Some(*text);
    let count = linked.iter().filter(|text| !is_own_headline(text)).count();
    // An article may end with one heading that leads to a related one.
    let least = usize::from(page.page_type == PageType::Article) + headings.len();
    count > 0 && count * 2 >= least
}

/// Whether a page is another, or lies below it.
fn is_within(key: &str, other: &str) -> bool {
    key.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
}

/// The page that this one may be a view of: its canonical URL, or itself without a query that names no page.
pub(super) fn original_of(page: &Extract, url: &Url) -> Option<Url> {
    let canonical =
        page.canonical_url.as_deref().and_then(|text| normalise(Url::parse(text).ok()?));
    let names_a_page = |name: &str| {
        name.ends_with("id")
            || ["article", "name", "p", "page", "post", "slug", "story", "title"].contains(&name)
    };
    let original = match canonical {
        Some(canonical) => canonical,
        None if url.query_pairs().any(|(name, _)| names_a_page(&name.to_lowercase())) => {
            return None;
        }
        None => url.join(url.path()).ok()?,
    };
    // Many sites wrongly name their front page, or a section's, as the canonical URL of every page.
    let (key, own_key) = (page_key(&original), page_key(url));
    let is_above = !key.contains('/') || own_key.starts_with(&format!("{key}/"));
    let is_same_site = site_of(host_of(&original)) == site_of(host_of(url));
    (key != own_key && is_same_site && (!is_above || key.contains('?'))).then_some(original)
}

/// The registrable domain of a host, or the host itself where it is an address or has none.
pub fn site_of(host: &str) -> &str {
    let is_address = host.starts_with('[') || host.parse::<std::net::Ipv4Addr>().is_ok();
    if is_address { host } else { psl::domain_str(host).unwrap_or(host) }
}
