//! Finds the signals in a response.

use std::collections::BTreeSet;
use std::io::{self, Read, Seek};
use std::sync::LazyLock;

use adab_scan::{Embedded, EmbeddedKey, Meta, Page, SitemapEntry, read_rsl};
use adab_signals::{has_directive, unquoted};
use http::{HeaderMap, header};
use url::Url;

use super::{Signal, Source, link, name, rsl};
use crate::{Limit, Policy, Rule};

/// The name of a header that is a signal as it stands. Pages repeat these as meta tags.
fn signal_header(key: &str) -> Option<&'static str> {
    // Most headers are of no interest, so the short list is made once.
    static HEADERS: LazyLock<BTreeSet<&str>> =
        LazyLock::new(|| Rule::ALL.iter().filter_map(|rule| rule.definition().header).collect());
    HEADERS.get(key).copied()
}

/// A response's `Content-Type`. Browsers take the last of several.
pub fn content_type(headers: &HeaderMap) -> Option<&str> {
    std::str::from_utf8(headers.get_all(header::CONTENT_TYPE).iter().next_back()?.as_bytes()).ok()
}

/// Scans a body for the page that [`in_body`] takes. A body that is not HTML has none.
pub fn scan_if_html(
    body: &[u8],
    label: Option<&str>,
    policy: &Policy,
) -> Result<Option<Page>, adab_scan::Limit> {
    adab_scan::is_html(label, body)
        .then(|| adab_scan::scan_signals(body, label, policy.limits.max_links))
        .transpose()
}

/// All the signals in a response whose content coding is undone, or the limit that its page is past.
pub fn in_response(
    headers: &HeaderMap,
    body: &[u8],
    url: &Url,
    policy: &Policy,
) -> Result<Vec<Signal>, Limit> {
    let label = content_type(headers);
    let page = scan_if_html(body, label, policy).map_err(Limit::Content)?;
    let found =
        [in_headers(headers, url), in_body(body, page.as_ref(), label, url, policy)].concat();
    fit(&found).map(|()| found)
}

/// Fails where signals are too long to be logged. Cutting one short could drop a refusal, so the page is skipped.
pub fn fit(signals: &[Signal]) -> Result<(), Limit> {
    const LONGEST_VALUE: usize = 2 << 10;
    const MOST_BYTES: usize = 16 << 10;
    /// What a signal takes in the log besides its name and its value.
    const FRAME: usize = 50;
    let bytes: usize = signals.iter().map(|it| it.name.len() + it.value.len() + FRAME).sum();
    let fits = bytes <= MOST_BYTES && signals.iter().all(|it| it.value.len() <= LONGEST_VALUE);
    if fits { Ok(()) } else { Err(Limit::SignalSize) }
}

/// The signals in a response's headers. Each header line is a signal of its own.
pub fn in_headers(headers: &HeaderMap, url: &Url) -> Vec<Signal> {
    let mut found = Vec::new();
    for (key, value) in headers {
        let text = || String::from_utf8_lossy(value.as_bytes());
        if let Some(name) = signal_header(key.as_str()) {
            found.push(Signal::new(Source::Header, name, text()));
        } else if key == name::TDM_POLICY {
            found.push(link(Source::Header, name::TDM_POLICY, &text(), url));
        } else if key == header::LINK {
            found.extend(
                rsl::links_in_header(&text())
                    .map(|href| link(Source::Header, name::RSL, href, url)),
            );
        }
    }
    found
}

/// The signals in a body: in its markup where `page` is its scan, and otherwise in its embedded metadata.
pub fn in_body(
    body: &[u8],
    page: Option<&Page>,
    content_type: Option<&str>,
    url: &Url,
    policy: &Policy,
) -> Vec<Signal> {
    let Some(page) = page else {
        let mut found = from_embedded(adab_scan::embedded_rights(body), url);
        found.extend(image_mark(content_type, body));
        found.extend(in_feed(body, url));
        return found;
    };
    let base = &page.base_url(url);
    let metas =
        page.metas.iter().filter_map(|meta| Some(in_meta(meta, base, policy)?.on_line(meta.line)));
    let paywall = page
        .paywall
        .iter()
        .map(|fact| Signal::new(Source::Markup, name::PAYWALL, &fact.raw).on_line(fact.line));
    let links = page
        .rsl_links
        .iter()
        .map(|fact| link(Source::Markup, name::RSL, &fact.raw, base).on_line(fact.line));
    let inline = page.rsl_inline.iter().map(|fact| {
        Signal::new(Source::Markup, name::RSL_TERMS, own_terms(&fact.raw, url)).on_line(fact.line)
    });
    // A page that repeats a tag thousands of times must not do so in the log.
    let mut seen = foldhash::HashSet::default();
    let all = metas.chain(paywall).chain(links).chain(inline);
    all.filter(|signal| seen.insert((signal.name.clone(), signal.value.clone()))).collect()
}

fn in_meta(meta: &Meta, base: &Url, policy: &Policy) -> Option<Signal> {
    if meta.name == name::TDM_POLICY {
        return Some(link(Source::Meta, name::TDM_POLICY, &meta.content, base));
    }
    let tag = unquoted(&meta.name);
    let counts = tag == "robots"
        || signal_header(tag).is_some()
        || tag.eq_ignore_ascii_case(policy.identity.token());
    // Tags for other crawlers don't count (U8), but they are logged, while they cannot be a page's prose.
    let for_another = (tag.contains("bot") || tag.ends_with("spider"))
        && meta.content.len() <= 200
        && has_directive(&meta.content);
    (counts || for_another).then(|| Signal {
        name: tag.to_owned().into(),
        ..Signal::new(Source::Meta, "", &meta.content)
    })
}

fn own_terms(licence: &str, url: &Url) -> String {
    rsl::own_terms(read_rsl(licence.as_bytes()).ok().as_ref(), url)
}

/// The terms that a feed's item sets for its page or its enclosure, which is at `url`.
pub fn in_feed_item(entry: &SitemapEntry, url: &Url) -> Option<Signal> {
    let terms = rsl::own_terms(Some(entry.licence.as_deref()?), url);
    Some(Signal::new(Source::Referrer, name::RSL_TERMS, terms))
}

/// A feed holds its items' text, so their licences cover it too.
fn in_feed(body: &[u8], url: &Url) -> Vec<Signal> {
    let start = String::from_utf8_lossy(&body[..body.len().min(2048)]);
    if !["<rss", "<feed", "<rdf:RDF"].iter().any(|root| start.contains(root)) {
        return Vec::new();
    }
    let entries = adab_scan::read_sitemap_up_to_limits(body).unwrap_or_default().entries;
    let terms: BTreeSet<String> =
        entries.iter().filter_map(|entry| Some(in_feed_item(entry, url)?.value)).collect();
    terms.into_iter().map(|terms| Signal::new(Source::Markup, name::RSL_TERMS, terms)).collect()
}

/// The signals in the metadata of a file on disk.
pub fn in_file(file: impl Read + Seek, url: &Url) -> io::Result<Vec<Signal>> {
    Ok(from_embedded(adab_scan::embedded_rights_in(file)?, url))
}

/// A file's embedded statements, as signals.
pub fn from_embedded(embedded: Vec<Embedded>, url: &Url) -> Vec<Signal> {
    let signal = |found: Embedded| match found.key {
        EmbeddedKey::DataMining => Signal::new(Source::Embedded, name::DATA_MINING, found.value),
        EmbeddedKey::TdmReservation => {
            Signal::new(Source::Embedded, name::TDM_RESERVATION, found.value)
        }
        EmbeddedKey::TdmPolicy => link(Source::Embedded, name::TDM_POLICY, &found.value, url),
        EmbeddedKey::TrainingMining => {
            Signal::new(Source::Embedded, name::TRAINING_MINING, found.value)
        }
        EmbeddedKey::Rsl => {
            Signal::new(Source::Embedded, name::RSL_TERMS, own_terms(&found.value, url))
        }
        EmbeddedKey::Unreadable => Signal::new(Source::Embedded, name::UNAVAILABLE, found.value),
    };
    embedded.into_iter().map(signal).collect()
}

/// The signal that a body is an image, by its label or by its first bytes.
pub fn image_mark(content_type: Option<&str>, body: &[u8]) -> Option<Signal> {
    let labelled = content_type
        .and_then(|label| label.trim_start().get(..6))
        .is_some_and(|start| start.eq_ignore_ascii_case("image/"));
    let starts: [&[u8]; 5] = [b"\xFF\xD8\xFF", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*"];
    let sniffed = starts.iter().any(|start| body.starts_with(start))
        || matches!(body.get(8..12), Some(b"WEBP" | b"avif" | b"heic"));
    (labelled || sniffed).then(|| Signal::new(Source::Embedded, name::IMAGE, "true"))
}
