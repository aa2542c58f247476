//! The markers of bot managers' walls. What they also put on ordinary pages is left out.

use http::HeaderMap;
use memchr::memmem;

use super::outline::Outline;
use crate::tokenizer::{Tag, Tokenizer, tag};

/// Markers in the text of a script.
const IN_SCRIPT: [&str; 5] =
    ["_cf_chl_opt", "sucuri_cloudproxy_js", "window.gokuProps", DATADOME, "captcha.px-cdn.net"];
/// Markers in the address of a script, a style sheet, an image or a frame.
const IN_ADDRESS: [&str; 3] = [DATADOME, "captcha.px-cdn.net", "/ddos-guard/js-challenge"];
/// Addresses that ordinary pages load too, beside their content.
const BESIDE_CONTENT: [&str; 2] = [IMPERVA, "check.ddos-guard.net"];
/// Attributes, and the word in each that marks a wall.
const IN_ATTRIBUTE: [(&str, &str); 3] =
    [("id", "px-captcha"), ("id", "anubis_challenge"), ("class", CLOUDFLARE_ERROR)];
const AKAMAI_TITLE: &str = "Access Denied";
const ANUBIS: &str = "/.within.website/x/cmd/anubis/";
const CLOUDFLARE_ERROR: &str = "cf-error-code";
const DATADOME: &str = "captcha-delivery.com";
const IMPERVA: &str = "_Incapsula_Resource";
const IMPERVA_INCIDENT: &str = "Incapsula incident ID";
const VERCEL_TITLE: &str = "Vercel Security Checkpoint";

/// Every marker that a body may hold.
pub(super) fn markers() -> impl Iterator<Item = &'static str> {
    let single = [AKAMAI_TITLE, ANUBIS, IMPERVA_INCIDENT, VERCEL_TITLE];
    let listed = IN_SCRIPT.into_iter().chain(IN_ADDRESS).chain(BESIDE_CONTENT);
    listed.chain(IN_ATTRIBUTE.map(|(_, word)| word)).chain(single)
}

fn holds(text: &[u8], marker: &str) -> bool {
    memmem::find(text, marker.as_bytes()).is_some()
}

pub(super) fn in_headers(headers: &HeaderMap) -> Option<&'static str> {
    headers.iter().find_map(|(name, value)| {
        let says = |word: &[u8]| value.as_bytes().trim_ascii().eq_ignore_ascii_case(word);
        match name.as_str() {
            "cf-mitigated" if says(b"challenge") => Some("cf-mitigated: challenge"),
            "x-amzn-waf-action" if says(b"challenge") => Some("x-amzn-waf-action: challenge"),
            "x-amzn-waf-action" if says(b"captcha") => Some("x-amzn-waf-action: captcha"),
            "x-vercel-mitigated" if says(b"challenge") => Some("x-vercel-mitigated: challenge"),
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
        _ => return None,
    };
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
        .or_else(|| IN_ADDRESS.into_iter().find(|marker| holds(address, marker)))
        .or(is_own_anubis.then_some(ANUBIS))
}

/// A marker that means a wall only where the page has nothing else.
pub(super) fn in_script_address(address: &[u8]) -> Option<&'static str> {
    BESIDE_CONTENT.into_iter().find(|marker| holds(address, marker))
}

pub(super) fn in_outline(page: &Outline, status: u16) -> Option<&'static str> {
    let is_short = |letters| status >= 400 || page.letters < letters;
    // Cloudflare reports a broken origin server on the same template as a block.
    let is_outage = status >= 500 && status != 503;
    if let Some(marker) = page.marker.filter(|&it| !(it == CLOUDFLARE_ERROR && is_outage)) {
        Some(marker)
    } else if page.title == VERCEL_TITLE && is_short(300) {
        Some("title Vercel Security Checkpoint")
    } else if page.title == AKAMAI_TITLE && page.text.contains("Reference #") && is_short(400) {
        Some("title Access Denied, with Reference #")
    } else if page.text.contains(IMPERVA_INCIDENT) && is_short(120) && page.title.is_empty() {
        Some(IMPERVA_INCIDENT)
    } else {
        let has_nothing_else = page.own_scripts + page.links + page.images + page.fields == 0;
        let letters = if page.guard_script == Some(IMPERVA) { 1 } else { 200 };
        page.guard_script.filter(|_| has_nothing_else && page.letters < letters)
    }
}
