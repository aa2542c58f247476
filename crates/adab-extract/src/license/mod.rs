//! Finds the licence of a page as a whole. Where its statements disagree, the strictest holds.

mod header;
mod spdx;
mod subject;

pub use header::license_in_link_header;
pub use spdx::License;

use std::sync::LazyLock;

use regex::Regex;

use crate::html::tree::Within;
use crate::html::{Attr, Tag};
use crate::metadata::{MAX_VALUE_BYTES, Metadata, is_license_link, resolve};
use crate::outline::{Line, Outline};
use subject::Notice;

/// No page has more licence links than this that are about the page.
const MAX_LINKS: usize = 200;
/// A notice of rights is a sentence or two.
const MAX_NOTICE_WEIGHT: u32 = 500;
const RESERVATIONS: [&str; 11] = [
    "all rights reserved",
    "الحقوق محفوظة",
    "حقوق النشر محفوظة",
    "حقوق الطبع محفوظة",
    "tous droits réservés",
    "alle rechte vorbehalten",
    "todos los derechos reservados",
    "todos os direitos reservados",
    "tutti i diritti riservati",
    "все права защищены",
    "حقوق محفوظ است",
];

/// A part of every reservation and name of a licence, which is quick to search for.
static KEY_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("eserv|ESERV|éserv|vorbehalten|riservati|защищены|محفوظ|CC[ \u{A0}_-]BY|cc[ \u{A0}_-]by|Commons|المشاع")
        .expect("valid")
});

/// Where a licence is stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LicenseSource {
    /// In `<link rel=license>`, JSON-LD or a meta tag such as `DC.Rights`.
    Metadata,
    /// In a link with `rel=license`.
    RelLicense,
    /// In a notice or a badge that links to the licence.
    Notice,
    /// In the response's `Link` header: see [`license_in_link_header`].
    Header,
}

impl LicenseSource {
    /// The name that releases use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Metadata => "metadata",
            Self::RelLicense => "rel_license",
            Self::Notice => "notice",
            Self::Header => "header",
        }
    }
}

/// What a page says of the rights in it.
pub(crate) enum Terms {
    Unstated,
    Licensed(License, LicenseSource),
    /// The strictest thing that it says is no licence.
    Reserved,
}

/// `kept` says which lines are main text.
pub(crate) fn of_page(outline: &Outline<'_>, page: &Metadata<'_>, kept: &[bool]) -> Terms {
    let stated = page.licenses.iter().filter_map(|written| read(written, page));
    let stated =
        stated.chain(page.rights.iter().filter_map(|sentence| License::in_sentence(sentence)));
    let mut found: Vec<_> = stated.map(|license| (license, LicenseSource::Metadata)).collect();
    let (known, unknown): (Vec<_>, Vec<_>) =
        linked(outline, page, kept).partition(|(license, _)| license.family().is_some());
    found.extend(known);
    // Beside a known licence, an unknown link in the body is commonly the site's own page about it.
    let strictest =
        found.into_iter().min_by_key(|(license, _)| std::cmp::Reverse(license.strictness()));
    let Some((mut license, mut source)) = strictest.or_else(|| unknown.into_iter().next()) else {
        let is_reserved = notices(outline, page, kept).any(|notice| reserves_rights(&notice));
        return if is_reserved { Terms::Reserved } else { Terms::Unstated };
    };
    if license.family().is_none() {
        return Terms::Licensed(license, source);
    }
    let rights = page.rights.iter().map(|sentence| sentence.to_lowercase());
    for notice in rights.chain(notices(outline, page, kept)) {
        if reserves_rights(&notice) {
            return Terms::Reserved;
        }
        match spdx::spelt_out(&notice) {
            Some((strictness, _)) if strictness <= license.strictness() => {}
            Some((_, Some(stricter))) => {
                license = stricter;
                source = LicenseSource::Notice;
            }
            Some((_, None)) => return Terms::Reserved,
            None => {}
        }
    }
    Terms::Licensed(license, source)
}

fn reserves_rights(text: &str) -> bool {
    // "Some rights reserved" is the motto of Creative Commons.
    RESERVATIONS.iter().any(|phrase| text.contains(phrase)) && !text.contains("بعض الحقوق")
}

fn read(written: &str, page: &Metadata<'_>) -> Option<License> {
    let written = written.trim();
    match License::named(written) {
        // A link to a sentence on this page names no licence.
        None if written.is_empty()
            || written.starts_with('#')
            || written.len() > MAX_VALUE_BYTES =>
        {
            None
        }
        None if written.contains(' ') => License::in_sentence(written),
        None => resolve(page.base.as_ref(), written).map(License::at),
        named => named,
    }
}

/// The licences that links give to the page.
fn linked<'a>(
    outline: &'a Outline<'_>,
    page: &'a Metadata<'_>,
    kept: &'a [bool],
) -> impl Iterator<Item = (License, LicenseSource)> + 'a {
    let links = outline
        .elements
        .iter()
        .enumerate()
        .filter(|(_, it)| it.tag == Tag::A && !it.within.contains(Within::UNSEEN));
    let candidates = links.filter_map(|(at, link)| {
        if is_license_link(outline, link) {
            return Some((at, LicenseSource::RelLicense));
        }
        let (_, rest) = outline.raw(link, Attr::Href)?.split_at_checked(6)?;
        let host = rest.trim_start_matches('/');
        let host = host.strip_prefix("www.").unwrap_or(host);
        host.starts_with("creativecommons.org/").then_some((at, LicenseSource::Notice))
    });
    candidates.take(MAX_LINKS).filter_map(|(at, source)| {
        let license = read(&outline.attribute(&outline.elements[at], Attr::Href)?, page)?;
        let notice = Notice::around(outline, at, kept);
        let is_claim = source == LicenseSource::RelLicense
            || (license.family().is_some() && notice.speaks_of_the_page());
        (is_claim && !notice.is_about_a_part(page)).then_some((license, source))
    })
}

/// The lines, in lower case, that may restrict the use of the page.
fn notices<'a>(
    outline: &'a Outline<'_>,
    page: &'a Metadata<'_>,
    kept: &'a [bool],
) -> impl Iterator<Item = String> + 'a {
    let restrictions = lines_with_key_words(outline).into_iter().filter_map(|line| {
        let text = outline.text_of(line, 2000).to_lowercase();
        (reserves_rights(&text) || spdx::spelt_out(&text).is_some()).then_some((line, text))
    });
    restrictions.take(MAX_LINKS).filter_map(|(line, text)| {
        let notice = Notice::on_line(outline, line, kept);
        // An essay about copyright has these words too, in the middle of its sentences.
        let is_claim = notice.speaks_of_the_page()
            || !notice.is_in_main_text()
            || line.counts.weight < 120
            || text.contains('©');
        (is_claim && !notice.is_about_a_part(page)).then_some(text)
    })
}

/// One search of all short lines is several times as fast as a search of each.
fn lines_with_key_words<'a>(outline: &'a Outline<'_>) -> Vec<&'a Line> {
    let (mut text, mut ends) = (String::new(), Vec::with_capacity(outline.lines.len()));
    for line in &outline.lines {
        if line.counts.weight < MAX_NOTICE_WEIGHT && !line.within.contains(Within::CODE) {
            let runs = outline.runs[line.runs.clone()].iter().map(|run| &*run.text);
            text.extend(runs.filter(|text| text.len() >= 8));
        }
        ends.push(text.len());
    }
    let line_of = |found: regex::Match<'_>| ends.partition_point(|&end| end <= found.start());
    let mut lines: Vec<usize> = KEY_WORDS.find_iter(&text).map(line_of).collect();
    lines.dedup();
    lines.into_iter().map(|at| &outline.lines[at]).collect()
}

fn strictest(licenses: impl Iterator<Item = License>) -> Option<License> {
    licenses.min_by_key(|license| std::cmp::Reverse(license.strictness()))
}
