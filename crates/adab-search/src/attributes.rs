//! What the index knows of a page, apart from its text.

use std::collections::BTreeMap;

use adab_policy::{duplicate_key, fingerprint};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tantivy::TantivyDocument;
use tantivy::schema::Value;
use url::Url;

use crate::error::{Result, SearchError};
use crate::schema::FIELDS;
use crate::words::{Cut, Name, Stemmer, Vocabulary, marked};
use crate::{Language, Region};

/// Attributes by their pages' [keys](key_of).
pub(crate) type AttributesByKey = BTreeMap<u64, Attributes>;

/// A page's key, which is the first half of its record id.
pub(crate) fn key_of(url: &str) -> u64 {
    key_of_id(&adab_policy::record_id(url)).expect("a record id is hexadecimal")
}

pub(crate) fn key_of_id(id: &str) -> Option<u64> {
    u64::from_str_radix(id.get(..16).filter(|_| id.len() == 32)?, 16).ok()
}

/// What links to a URL have in common, however they spell it. The index keeps no link's URL.
pub(crate) fn target_of(url: &Url) -> u64 {
    fingerprint(&duplicate_key(url)) as u64
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attributes {
    pub url: Url,
    /// The [targets](target_of) that lead here: the URL's own, and those of redirects to it.
    pub targets: Vec<u64>,
    pub terms: Terms,
    pub reading: Reading,
}

/// What the page's latest verdicts allow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// The most characters that may be shown. At 0, the page is found by its title and URL alone.
    pub snippet_limit: u32,
    /// Whether the page limits its snippets or has a paywall, so that only its start may be shown.
    pub is_limited: bool,
    /// Whether the text may be context for generated answers.
    pub ai_input: bool,
    pub expires: Option<Timestamp>,
}

/// What came of reading the page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// A hash of all that it depends on, or `None` where it failed and is to be tried again.
    pub version: Option<i64>,
    pub has_text: bool,
    /// Whether most of its text is that of a page which refuses AI input (U17).
    #[serde(default)]
    pub refuses_answers: bool,
    /// From 0 to 1.
    pub quality: f32,
    /// From 0, for prose, to 1, for a list of links.
    pub listing: f32,
    /// From 0 to 1, for a page of release notes.
    pub release_notes: f32,
    /// The language of its edition, where it is mostly still in English.
    pub untranslated_into: Option<Language>,
    /// Hashes that its copies share: of its text, of its paragraphs, and of its title with its canonical URL.
    pub copy_keys: Vec<u64>,
    pub language: Option<Language>,
    pub region: Option<Region>,
    #[serde(skip)]
    pub outlinks: Outlinks,
}

/// A page's links that may be followed, packed because a whole crawl's are in memory at once.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outlinks(Vec<u8>);

pub(crate) struct Outlink<'a> {
    pub target: u64,
    /// How much of a recommendation it is, beside the page's other links.
    pub weight: u8,
    pub text: &'a str,
}

impl Outlinks {
    pub fn push(&mut self, Outlink { target, weight, text }: Outlink<'_>) {
        let text = &text[..text.floor_char_boundary(u8::MAX.into())];
        self.0.extend(target.to_le_bytes());
        self.0.extend([weight, text.len() as u8]);
        self.0.extend(text.as_bytes());
    }

    pub fn iter(&self) -> impl Iterator<Item = Outlink<'_>> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let (&[target @ .., weight, length], after) = rest.split_first_chunk::<10>()?;
            let (text, after) = after.split_at_checked(length.into())?;
            rest = after;
            Some(Outlink {
                target: u64::from_le_bytes(target),
                weight,
                text: str::from_utf8(text).ok()?,
            })
        })
    }
}

impl Attributes {
    /// The attributes as they are indexed, with what links from other pages add to them.
    pub fn to_document(
        &self,
        key: u64,
        links: f32,
        anchors: &str,
        copy_group: u64,
    ) -> TantivyDocument {
        let (Self { terms, reading, .. }, fields) = (self, &*FIELDS);
        let snippet_limit = if reading.has_text { terms.snippet_limit } else { 0 };
        let mut document = TantivyDocument::new();
        document.add_u64(fields.key, key);
        document.add_bool(fields.is_attributes, true);
        document.add_text(
            fields.attributes,
            serde_json::to_string(self).expect("attributes are plain data"),
        );
        document.add_bytes(fields.outlinks, &reading.outlinks.0);
        let mut vocabulary = Vocabulary::default();
        if terms.snippet_limit > 0 {
            anchors.lines().for_each(|text| vocabulary.add_words(text));
            vocabulary.add_spelling_keys();
            document.add_text(
                fields.anchors,
                marked(Cut::Stems(Stemmer::of(reading.language)), anchors),
            );
            let names: Vec<String> =
                anchors.lines().filter_map(|text| Name::Link.of(text)).collect();
            document.add_text(fields.link_names, marked(Cut::Lines, &names.join("\n")));
        }
        vocabulary.bloom().into_iter().for_each(|block| document.add_u64(fields.bloom, block));
        document.add_f64(fields.release_notes, reading.release_notes.into());
        document.add_u64(
            fields.untranslated_into,
            reading.untranslated_into.map_or(0, |it| it.0.into()),
        );
        document.add_f64(fields.listing, reading.listing.into());
        document.add_u64(fields.copy_group, copy_group);
        document.add_u64(fields.is_limited, (terms.is_limited || snippet_limit == 0).into());
        document.add_f64(fields.links, links.into());
        document.add_f64(fields.quality, reading.quality.into());
        document.add_u64(fields.language, reading.language.map_or(0, |it| it.0.into()));
        document.add_u64(fields.region, reading.region.map_or(0, |it| it.0.into()));
        document.add_u64(fields.snippet_limit, snippet_limit.into());
        let has_passages = terms.ai_input && !reading.refuses_answers;
        document.add_u64(fields.passage_limit, if has_passages { snippet_limit.into() } else { 0 });
        document
    }

    pub fn from_document(document: &TantivyDocument) -> Result<Self> {
        let json = document.get_first(FIELDS.attributes).and_then(|value| value.as_str());
        let mut attributes: Self =
            serde_json::from_str(json.unwrap_or_default()).map_err(SearchError::index)?;
        let outlinks = document.get_first(FIELDS.outlinks).and_then(|value| value.as_bytes());
        attributes.reading.outlinks = Outlinks(outlinks.unwrap_or_default().to_vec());
        Ok(attributes)
    }
}
