//! Really Simple Licensing: which uses a licence grants free of conditions.

use adab_scan::{Rsl, RslContent, RslLicense, RslTerms, read_rsl};
use url::Url;

use super::tdm::path_pattern;
use crate::Purpose;

const ALLOWED: &str = "allowed";
pub(super) const UNREADABLE: &str = "unreadable";
/// Where the standard licences are published that ask for no payment.
const OPEN_LICENCES: [&str; 6] = [
    "creativecommons.org/licenses/",
    "creativecommons.org/publicdomain/",
    "opendatacommons.org/licenses/",
    "opensource.org/license",
    "gnu.org/licenses/",
    "apache.org/licenses/",
];

pub(crate) fn is_licence(bytes: &[u8]) -> bool {
    read_rsl(bytes).is_ok()
}

/// The targets of the RSL links in one `Link` header.
pub(super) fn links_in_header(header: &str) -> impl Iterator<Item = &str> {
    header.split('<').filter_map(|link| link.split_once('>')).filter_map(|(target, parameters)| {
        let parameters = parameters.to_ascii_lowercase();
        (parameters.contains("license") && parameters.contains("application/rsl+xml"))
            .then_some(target)
    })
}

/// What a licence that was linked to says of each purpose for a URL, such as
/// `train=payment search=allowed ai-input=refused`.
pub(super) fn terms(licence: Option<&[u8]>, url: &Url) -> String {
    let rsl = licence.and_then(|bytes| read_rsl(bytes).ok()).filter(|rsl| !rsl.contents.is_empty());
    terms_of(rsl.as_ref().map(|rsl| narrowest(&rsl.contents, url)))
}

/// The same for a licence that a page, a file or a feed's item holds. It covers that, whatever URL it names.
pub(super) fn own_terms(licence: Option<&Rsl>, url: &Url) -> String {
    terms_of(licence.filter(|rsl| !rsl.contents.is_empty()).map(|rsl| {
        let covering = narrowest(&rsl.contents, url);
        if covering.is_empty() { rsl.contents.iter().collect() } else { covering }
    }))
}

fn terms_of(contents: Option<Vec<&RslContent>>) -> String {
    let said_of = |purpose| {
        let Some(contents) = &contents else { return UNREADABLE };
        let mut answers = contents.iter().map(|content| answer(content, purpose));
        answers.find(|&said| said != ALLOWED).unwrap_or(ALLOWED)
    };
    let pairs = Purpose::ALL.iter().map(|&purpose| format!("{purpose}={}", said_of(purpose)));
    pairs.collect::<Vec<_>>().join(" ")
}

fn narrowest<'a>(contents: &'a [RslContent], url: &Url) -> Vec<&'a RslContent> {
    let patterns = contents.iter().map(|content| (path_pattern(&content.url), content));
    let covering: Vec<_> = patterns.filter(|(pattern, _)| pattern.matches(url.as_str())).collect();
    let longest = covering.iter().map(|(pattern, _)| pattern.specificity()).max();
    covering
        .iter()
        .filter(|(pattern, _)| Some(pattern.specificity()) == longest)
        .map(|&(_, content)| content)
        .collect()
}

/// The tokens that grant a purpose, and the narrower ones whose prohibition refuses it too.
fn tokens_for(purpose: Purpose) -> (&'static [&'static str], &'static [&'static str]) {
    match purpose {
        Purpose::Train => (&["all", "ai-all", "ai-train", "train-ai"], &["train-genai"]),
        Purpose::Search => (&["all", "search"], &[]),
        Purpose::AiInput => {
            (&["all", "ai-all", "ai-input", "ai-use"], &["ai-index", "ai-summarize"])
        }
    }
}

fn bears_on(token: &str, purpose: Purpose) -> bool {
    let (granting, related) = tokens_for(purpose);
    granting.contains(&token) || related.contains(&token)
}

/// Licences side by side are alternatives. A use is allowed where one permits it freely and none prohibits it.
fn answer(content: &RslContent, purpose: Purpose) -> &'static str {
    let is_known = |token| Purpose::ALL.iter().any(|&purpose| bears_on(token, purpose));
    let prohibited = || content.licenses.iter().flat_map(|licence| usage(&licence.prohibits));
    let permits = |licence: &&RslLicense| {
        !licence.permits.iter().any(is_usage)
            || usage(&licence.permits).any(|token| tokens_for(purpose).0.contains(&token))
    };
    // The crawler knows neither its operator's kind nor their country, and files no reports.
    let is_conditional = |licence: &RslLicense| {
        licence.reporting || !licence.permits.iter().chain(&licence.prohibits).all(is_usage)
    };
    let offers = || content.licenses.iter().filter(permits);
    let free_offers = || offers().filter(|licence| !wants_payment(licence));
    if offers().next().is_none() || prohibited().any(|token| bears_on(token, purpose)) {
        "refused"
    } else if content.licenses.iter().any(|it| it.has_unknown) || !prohibited().all(is_known) {
        UNREADABLE
    } else if free_offers().next().is_none() {
        "payment"
    } else if content.server.is_some() || free_offers().all(is_conditional) {
        "conditional"
    } else {
        ALLOWED
    }
}

fn wants_payment(licence: &RslLicense) -> bool {
    let asks = |kind: &String| match kind.as_str() {
        "free" | "attribution" => false,
        // A payment without a type is on the terms that it points to.
        "" => licence.custom || licence.standard.as_deref().is_some_and(|url| !is_open(url)),
        _ => true,
    };
    licence.priced || licence.payments.iter().any(asks)
}

fn is_open(standard: &str) -> bool {
    let address = standard.split_once("://").map_or(standard, |(_scheme, address)| address);
    OPEN_LICENCES.iter().any(|start| address.trim_start_matches("www.").starts_with(start))
}

fn is_usage(terms: &RslTerms) -> bool {
    terms.kind == "usage"
}

fn usage(terms: &[RslTerms]) -> impl Iterator<Item = &str> {
    terms
        .iter()
        .filter(|terms| is_usage(terms))
        .flat_map(|terms| terms.tokens.iter().map(String::as_str))
}
