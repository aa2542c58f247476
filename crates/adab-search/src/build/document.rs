//! The document that stands for a page's text in the index.

use std::collections::BTreeSet;

use adab_extract::{Extract, Section};
use adab_policy::{domains_of, host_of};
use percent_encoding::percent_decode_str;
use tantivy::TantivyDocument;
use url::{Position, Url};

use crate::schema::{FIELDS, HOST_MARK};
use crate::words::{
    Cut, Name, Stemmer, Suggestion, Vocabulary, entry_names, heading_names, marked, site_term,
    title_names,
};

/// How deep a path can be given to `site:`.
const MOST_SITE_FOLDERS: usize = 8;

/// What is indexed and shown of a page.
pub(super) struct Text {
    pub extract: Extract,
    /// Whether `extract`'s title is a heading, since the page has no `<title>`.
    pub lacks_title: bool,
    /// Whether the passages of pages that refuse AI input were cut out of it (U17).
    pub is_for_answers: bool,
    pub date: String,
    pub license: Option<String>,
}

impl Text {
    pub fn to_document(&self, key: u64, url: &Url, stemmer: Stemmer) -> TantivyDocument {
        let (Extract { text, full_title, headings, .. }, fields) = (&self.extract, &*FIELDS);
        let address = percent_decode_str(&url[Position::BeforeHost..]).decode_utf8_lossy();
        let (mut document, stems) = (TantivyDocument::new(), Cut::Stems(stemmer));
        document.add_u64(fields.key, key);
        document.add_text(fields.shown_url, url);
        document.add_text(fields.shown_date, &self.date);
        if let Some(license) = &self.license {
            document.add_text(fields.shown_license, license);
        }
        document.add_text(fields.address, marked(stems, &address));
        let mut vocabulary = Vocabulary::default();
        if let Some(title) = full_title {
            document.add_text(
                if self.lacks_title { fields.shown_headline } else { fields.shown_title },
                title,
            );
            document.add_text(fields.title, marked(stems, title));
            document.add_text(fields.spelling, marked(Cut::Unstemmed, title));
            vocabulary.add_words(title);
        }
        document.add_text(fields.headings, marked(stems, &headings.join("\n")));
        document.add_text(fields.shown_body, text);
        document.add_u64(fields.is_for_answers, self.is_for_answers.into());
        document.add_text(fields.body, marked(stems, text));
        vocabulary.add_words(text);
        vocabulary.add_identifiers(text);
        vocabulary.bloom().into_iter().for_each(|block| document.add_u64(fields.bloom, block));
        document.add_text(fields.wording, marked(Cut::Lines, &vocabulary.spellings));
        let names = self.names().chain(self.references(url)).chain(sites(url));
        document.add_text(fields.wording, marked(Cut::Lines, &lines(names)));
        document.add_text(fields.suggestions, marked(Cut::Lines, &lines(self.suggestions())));
        self.add_sections(&mut document);
        document
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let Extract { text, full_title, title, sections, .. } = &self.extract;
        let titles = full_title.iter().chain(title).flat_map(|title| title_names(title));
        titles
            .chain(sections.iter().flat_map(|section| heading_names(&section.heading)))
            .chain(entry_names(text))
    }

    /// The names of what the main text leaves to other pages to explain.
    fn references(&self, url: &Url) -> impl Iterator<Item = String> {
        let links =
            self.extract.links.iter().filter(|it| it.in_main_text && it.url != url.as_str());
        let texts: BTreeSet<&str> = links.map(|link| link.text.as_str()).collect();
        texts.into_iter().filter_map(|text| Name::Reference.of(text))
    }

    fn suggestions(&self) -> impl Iterator<Item = String> {
        let title =
            self.extract.title.iter().map(|text| Suggestion { text, is_title: !self.lacks_title });
        let headings =
            self.extract.headings.iter().map(|text| Suggestion { text, is_title: false });
        title.chain(headings).flat_map(|suggestion| suggestion.terms())
    }

    /// Each section's start and the end of its heading become positions, and the text's end comes last.
    fn add_sections(&self, document: &mut TantivyDocument) {
        let Extract { text, sections, .. } = &self.extract;
        let (mut offsets, mut anchors) = (String::new(), String::new());
        let mut open: Vec<&Section> = Vec::new();
        for section in sections.iter().filter(|section| section.range.start < text.len()) {
            let start = section.range.start;
            let rest = &text[start..text.floor_char_boundary(section.range.end)];
            offsets += &format!("{start} {} ", start + rest.find('\n').unwrap_or(rest.len()));
            // A section without an anchor is reached by that of the section around it.
            open.retain(|outer| outer.level < section.level);
            open.push(section);
            let anchor = open.iter().rev().find_map(|section| section.anchor.as_ref());
            if let Some(anchor) = anchor.filter(|anchor| !anchor.contains('\n')) {
                anchors += &format!("{start} {anchor}\n");
            }
        }
        document
            .add_text(FIELDS.sections, marked(Cut::Offsets, &format!("{offsets}{}", text.len())));
        document.add_text(FIELDS.shown_anchors, anchors);
    }
}

/// The terms of the page's host, and of each domain and folder that it lies under.
fn sites(url: &Url) -> impl Iterator<Item = String> {
    let (host, path) = (host_of(url), url.path());
    let folders = path
        .match_indices('/')
        .take(MOST_SITE_FOLDERS)
        .map(|(slash, _)| &path[..slash])
        .chain([path]);
    let places = domains_of(host)
        .flat_map(move |domain| folders.clone().map(move |folder| site_term(domain, folder)));
    places.chain([format!("{HOST_MARK}{host}")])
}

fn lines(terms: impl Iterator<Item = String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(terms)).join("\n")
}
