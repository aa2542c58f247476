//! Really Simple Licensing: which uses a licence grants free of conditions.

use adab_scan::{RslContent, RslLicense, RslTerms, read_rsl};
use url::Url;

use super::tdm::path_pattern;
use crate::Purpose;

const ALLOWED: &str = "allowed";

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

/// What a licence says of each purpose for a URL, such as `train=payment search=allowed ai-input=refused`.
pub(super) fn terms(licence: Option<&[u8]>, url: &Url) -> String {
    let rsl = licence.and_then(|bytes| read_rsl(bytes).ok());
    let contents = rsl.as_ref().map(|rsl| narrowest(&rsl.contents, url));
    let of = |purpose| match &contents {
        None => "unreadable",
        Some(contents) => contents
            .iter()
            .map(|content| answer(content, purpose))
            .find(|&said| said != ALLOWED)
            .unwrap_or(ALLOWED),
    };
    Purpose::ALL
        .iter()
        .map(|&purpose| format!("{purpose}={}", of(purpose)))
        .collect::<Vec<_>>()
        .join(" ")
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

/// A use is allowed where some licence permits it, none prohibits it, and none that permits it sets a condition.
fn answer(content: &RslContent, purpose: Purpose) -> &'static str {
    let (granting, related): (&[&str], &[&str]) = match purpose {
        Purpose::Train => (&["all", "ai-all", "ai-train", "train-ai"], &["train-genai"]),
        Purpose::Search => (&["all", "search"], &[]),
        Purpose::AiInput => {
            (&["all", "ai-all", "ai-input", "ai-use"], &["ai-index", "ai-summarize"])
        }
    };
    let prohibits = |licence: &RslLicense| {
        usage(&licence.prohibits).any(|token| granting.contains(&token) || related.contains(&token))
    };
    let permits = |licence: &&RslLicense| {
        !licence.permits.iter().any(is_usage)
            || usage(&licence.permits).any(|token| granting.contains(&token))
    };
    let offers: Vec<&RslLicense> = content.licenses.iter().filter(permits).collect();
    let wants_payment = |licence: &&RslLicense| {
        licence.priced
            || licence.payments.iter().any(|kind| !matches!(&**kind, "free" | "attribution"))
    };
    // The crawler knows neither its operator's kind nor their country, and files no reports.
    let is_conditional = |licence: &&RslLicense| {
        licence.reporting || !licence.permits.iter().chain(&licence.prohibits).all(is_usage)
    };
    if offers.is_empty() || content.licenses.iter().any(prohibits) {
        "refused"
    } else if offers.iter().any(wants_payment) {
        "payment"
    } else if content.server.is_some() || offers.iter().any(is_conditional) {
        "conditional"
    } else {
        ALLOWED
    }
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
