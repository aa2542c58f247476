//! The markers of bot managers' walls. What they also put on ordinary pages is left out.

use http::HeaderMap;
use memchr::memmem;

use super::outline::Outline;
use crate::tokenizer::{Tag, Tokenizer, tag};

/// Markers in the text of a script.
const IN_SCRIPT: [&str; 7] = [
    "_cf_chl_opt",
    "sucuri_cloudproxy_js",
    "window.gokuProps",
    DATADOME,
    PERIMETERX,
    AKAMAI_VERIFY,
    "reeseSkipExpirationCheck",
];
/// Markers in the address of a script, a style sheet, an image, a frame, a form or a refresh.
const IN_ADDRESS: [&str; 7] = [
    DATADOME,
    PERIMETERX,
    "/ddos-guard/js-challenge",
    SITEGROUND,
    GO_AWAY,
    AKAMAI_VERIFY,
    AKAMAI_REFRESH,
];
/// Addresses that ordinary pages load too, beside their content.
const BESIDE_CONTENT: [&str; 4] = [IMPERVA, "check.ddos-guard.net", FASTLY, F5];
/// Attributes, and the word in each that marks a wall.
const IN_ATTRIBUTE: [(&str, &str); 6] = [
    ("id", "px-captcha"),
    ("id", "anubis_challenge"),
    ("id", "sec-if-cpt-container"),
    ("id", "interstitial-inprogress"),
    ("name", "wsidchk"),
    ("class", CLOUDFLARE_ERROR),
];
/// Titles that mark a wall on a short page, each with words that the page must have too, and the evidence.
const TITLES: [(&str, &str, &str); 3] = [
    ("Vercel Security Checkpoint", "", "title Vercel Security Checkpoint"),
    ("Access Denied", "Reference #", "title Access Denied, with Reference #"),
    ("Request Rejected", F5_REFERENCE, "title Request Rejected, with a support ID"),
];
/// Titles that an ordinary page could have too, so they count only where there is no link.
const EVERYDAY_TITLES: [(&str, &str); 2] = [
    ("Client Challenge", "title Client Challenge"),
    ("One moment, please...", "title One moment, please..."),
];
/// The codes of Cloudflare's error pages that block the visitor. The rest report rate limits, DNS and outages.
const CLOUDFLARE_BLOCKS: [u16; 10] = [1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1020, 1106];
/// The most text that a page known by its title has, unless its status is an error.
const TITLED_LETTERS: usize = 400;

const AKAMAI_REFRESH: &str = "bm-verify=";
const AKAMAI_VERIFY: &str = "/_sec/verify?provider=interstitial";
const ANUBIS: &str = "/.within.website/x/cmd/anubis/";
pub(super) const CLOUDFLARE_ERROR: &str = "cf-error-code";
const DATADOME: &str = "captcha-delivery.com";
const F5: &str = "/TSPD/";
const F5_REFERENCE: &str = "support ID";
const FASTLY: &str = "/_fs-ch-";
const GO_AWAY: &str = "/go-away/cmd/go-away/";
const IMPERVA: &str = "_Incapsula_Resource";
const IMPERVA_INCIDENT: &str = "Incapsula incident ID";
const PERIMETERX: &str = "captcha.px-cdn.net";
const SITEGROUND: &str = "/.well-known/sgcaptcha/";

/// Every marker that a body may hold.
pub(super) fn markers() -> impl Iterator<Item = &'static str> {
    (IN_SCRIPT.into_iter().chain(IN_ADDRESS).chain(BESIDE_CONTENT))
        .chain(IN_ATTRIBUTE.map(|(_, word)| word))
        .chain(TITLES.map(|(title, ..)| title))
        .chain(EVERYDAY_TITLES.map(|(title, _)| title))
        .chain([ANUBIS, IMPERVA_INCIDENT])
}

fn holds(text: &[u8], marker: &str) -> bool {
    memmem::find(text, marker.as_bytes()).is_some()
}

pub(super) fn in_headers(status: u16, headers: &HeaderMap) -> Option<&'static str> {
    headers.iter().find_map(|(name, value)| {
        let says = |word: &[u8]| value.as_bytes().trim_ascii().eq_ignore_ascii_case(word);
        match name.as_str() {
            "cf-mitigated" if says(b"challenge") => Some("cf-mitigated: challenge"),
            "x-amzn-waf-action" if says(b"challenge") => Some("x-amzn-waf-action: challenge"),
            "x-amzn-waf-action" if says(b"captcha") => Some("x-amzn-waf-action: captcha"),
            "x-vercel-mitigated" if says(b"challenge") => Some("x-vercel-mitigated: challenge"),
            "sg-captcha" if says(b"challenge") => Some("sg-captcha: challenge"),
            // Kasada sets this on the answers that it lets through too.
            "x-kpsdk-ct" if matches!(status, 403 | 429) => Some("x-kpsdk-ct"),
            "location" | "refresh" => {
                [SITEGROUND, GO_AWAY].into_iter().find(|marker| holds(value.as_bytes(), marker))
            }
            "x-dd-b" => Some("x-dd-b"),
            "x-sucuri-block" => Some("x-sucuri-block"),
            _ => None,
        }
    })
}

/// DataDome answers a request for data with the address of its CAPTCHA.
pub(super) fn in_data(body: &[u8]) -> Option<&'static str> {
    (body.len() < 4096 && holds(body, DATADOME)).then_some(DATADOME)
}

/// A marker that only walls have.
pub(super) fn in_tag(start: &Tag<'_>, tokens: &Tokenizer<'_>) -> Option<&'static str> {
    if let Some((_, marker)) =
        IN_ATTRIBUTE.into_iter().find(|(name, word)| tokens.lists(name, word))
    {
        return Some(marker);
    }
    let address = match start.name {
        tag::SCRIPT | tag::IMG | tag::IFRAME => tokens.attribute("src").unwrap_or_default(),
        tag::LINK if tokens.lists("rel", "stylesheet") => tokens.attribute("href")?,
        tag::META if tokens.lists("http-equiv", "refresh") => tokens.attribute("content")?,
        tag::FORM => tokens.attribute("action")?,
        _ => return None,
    };
    // A page that passed the check may echo its own address, marker and all, in a tracking pixel.
    let counts = |marker: &str| marker != AKAMAI_REFRESH || start.name == tag::META;
    // JSON in a script is the page's content, which may well be about these markers.
    let is_code = !tokens.attribute("type").is_some_and(|it| holds(it, "json"));
    let in_content = match start.name {
        tag::SCRIPT if is_code => IN_SCRIPT.into_iter().find(|it| holds(start.text, it)),
        tag::IFRAME if holds(address, IMPERVA) => Some(IMPERVA),
        tag::IFRAME if holds(start.text, IMPERVA_INCIDENT) => Some(IMPERVA_INCIDENT),
        _ => None,
    };
    let is_own_anubis = holds(address, ANUBIS) && !holds(address, "//");
    in_content
        .or_else(|| IN_ADDRESS.into_iter().find(|marker| counts(marker) && holds(address, marker)))
        .or(is_own_anubis.then_some(ANUBIS))
}

/// A marker that means a wall only where the page has nothing else.
pub(super) fn beside_content(address: &[u8]) -> Option<&'static str> {
    BESIDE_CONTENT.into_iter().find(|marker| holds(address, marker))
}

pub(super) fn in_outline(page: &Outline, status: u16) -> Option<&'static str> {
    let is_short = |letters| status >= 400 || page.letters < letters;
    let by_title = || {
        let vendors_own = TITLES
            .into_iter()
            .find(|(title, words, _)| page.title == *title && page.text.contains(words))
            .map(|(.., evidence)| evidence);
        let everyday = EVERYDAY_TITLES
            .into_iter()
            .find(|(title, _)| page.title == *title && (page.links == 0 || page.guard.is_some()))
            .map(|(_, evidence)| evidence);
        vendors_own.or(everyday)
    };
    match page.marker {
        Some(CLOUDFLARE_ERROR) if !is_cloudflare_block(page, status) => None,
        Some(marker) => Some(marker),
        None if is_short(TITLED_LETTERS) && by_title().is_some() => by_title(),
        None if page.text.contains(IMPERVA_INCIDENT) && is_short(120) && page.title.is_empty() => {
            Some(IMPERVA_INCIDENT)
        }
        None => lone_guard(page),
    }
}

/// Cloudflare reports rate limits, DNS faults and a broken origin server on the same template as a block.
fn is_cloudflare_block(page: &Outline, status: u16) -> bool {
    match page.error_code {
        Some(code) => CLOUDFLARE_BLOCKS.contains(&code),
        None => status < 500 || status == 503,
    }
}

/// A vendor's script on a page that has nothing of its own.
fn lone_guard(page: &Outline) -> Option<&'static str> {
    let guard = page.guard?;
    // A few words are enough to make a real page of one that these vendors guard.
    let letters = match guard {
        F5 if page.text.contains(F5_REFERENCE) => 200,
        F5 | IMPERVA => 1,
        FASTLY => 16,
        _ => 200,
    };
    let has_nothing_else = page.own_scripts + page.links + page.images + page.fields == 0;
    (has_nothing_else && page.letters < letters).then_some(guard)
}
