//! The two kinds of document that stand for a page.
//!
//! Its *text* is written when the page changes. Its [attributes](crate::attributes) hold what other pages and later verdicts
//! can change, and all attributes are written anew by each update. The two never share a segment.
//!
//! A page that quotes text which refuses AI input has a second text without it, which alone serves answers (U17).

use std::sync::LazyLock;

use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions,
};

pub(crate) const TOKENIZER: &str = "adab";
/// What the term of a page's own host begins with, in the field `wording`.
pub(crate) const HOST_MARK: char = '!';

/// The names of the fast fields. Both kinds have the key and a Bloom filter.
pub(crate) mod column {
    pub const KEY: &str = "key";
    pub const BLOOM: &str = "bloom";
    pub const IS_FOR_ANSWERS: &str = "is_for_answers";
    pub const LINKS: &str = "links";
    pub const QUALITY: &str = "quality";
    pub const LISTING: &str = "listing";
    pub const RELEASE_NOTES: &str = "release_notes";
    pub const UNTRANSLATED_INTO: &str = "untranslated_into";
    pub const COPY_GROUP: &str = "copy_group";
    pub const IS_LIMITED: &str = "is_limited";
    pub const LANGUAGE: &str = "language";
    pub const REGION: &str = "region";
    pub const SNIPPET_LIMIT: &str = "snippet_limit";
    pub const PASSAGE_LIMIT: &str = "passage_limit";
}

pub(crate) struct Fields {
    pub schema: Schema,
    pub key: Field,
    /// The blocks of a Bloom filter: of the wording of a text, or of the links to a page.
    pub bloom: Field,

    pub title: Field,
    /// The title's words, unstemmed.
    pub spelling: Field,
    pub headings: Field,
    pub body: Field,
    /// The spellings in the title and the body, the names of the title and the sections, and the page's sites.
    pub wording: Field,
    /// The URL's words.
    pub address: Field,
    /// The offsets in the body at which sections start and their headings end.
    pub sections: Field,
    pub suggestions: Field,
    pub shown_url: Field,
    /// The heading that stands in for a missing title.
    pub shown_headline: Field,
    /// A line for each section that has an anchor: its offset, a space and the anchor.
    pub shown_anchors: Field,
    /// Whether it is a page's second text.
    pub is_for_answers: Field,
    pub shown_date: Field,
    pub shown_license: Field,
    pub shown_title: Field,
    pub shown_body: Field,

    pub is_attributes: Field,
    pub attributes: Field,
    pub outlinks: Field,
    pub anchors: Field,
    pub link_names: Field,
    pub links: Field,
    pub listing: Field,
    pub release_notes: Field,
    pub untranslated_into: Field,
    pub copy_group: Field,
    pub is_limited: Field,
    pub quality: Field,
    pub language: Field,
    pub region: Field,
    pub snippet_limit: Field,
    pub passage_limit: Field,
}

pub(crate) static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let words = |record| {
        let indexing = TextFieldIndexing::default().set_tokenizer(TOKENIZER);
        let indexing = indexing.set_fieldnorms(record != IndexRecordOption::Basic);
        TextOptions::default().set_indexing_options(indexing.set_index_option(record))
    };
    let counted = || words(IndexRecordOption::WithFreqs);
    let placed = || words(IndexRecordOption::WithFreqsAndPositions);
    let mut schema = Schema::builder();
    Fields {
        key: schema.add_u64_field(column::KEY, INDEXED | FAST),
        bloom: schema.add_u64_field(column::BLOOM, FAST),
        title: schema.add_text_field("title", placed()),
        spelling: schema.add_text_field("spelling", counted()),
        headings: schema.add_text_field("headings", counted()),
        body: schema.add_text_field("body", placed()),
        wording: schema.add_text_field("wording", words(IndexRecordOption::Basic)),
        address: schema.add_text_field("address", counted()),
        sections: schema.add_text_field("sections", placed()),
        suggestions: schema.add_text_field("suggestions", words(IndexRecordOption::Basic)),
        shown_headline: schema.add_text_field("shown_headline", STORED),
        is_for_answers: schema.add_u64_field(column::IS_FOR_ANSWERS, FAST),
        shown_anchors: schema.add_text_field("shown_anchors", STORED),
        shown_date: schema.add_text_field("shown_date", STORED),
        shown_license: schema.add_text_field("shown_license", STORED),
        shown_url: schema.add_text_field("shown_url", STORED),
        shown_title: schema.add_text_field("shown_title", STORED),
        shown_body: schema.add_text_field("shown_body", STORED),
        is_attributes: schema.add_bool_field("is_attributes", INDEXED),
        attributes: schema.add_text_field("attributes", STORED),
        outlinks: schema.add_bytes_field("outlinks", STORED),
        anchors: schema.add_text_field("anchors", counted()),
        link_names: schema.add_text_field("link_names", counted()),
        listing: schema.add_f64_field(column::LISTING, FAST),
        release_notes: schema.add_f64_field(column::RELEASE_NOTES, FAST),
        untranslated_into: schema.add_u64_field(column::UNTRANSLATED_INTO, FAST),
        copy_group: schema.add_u64_field(column::COPY_GROUP, FAST),
        is_limited: schema.add_u64_field(column::IS_LIMITED, FAST),
        links: schema.add_f64_field(column::LINKS, FAST),
        quality: schema.add_f64_field(column::QUALITY, FAST),
        language: schema.add_u64_field(column::LANGUAGE, FAST),
        region: schema.add_u64_field(column::REGION, FAST),
        snippet_limit: schema.add_u64_field(column::SNIPPET_LIMIT, FAST),
        passage_limit: schema.add_u64_field(column::PASSAGE_LIMIT, FAST),
        schema: schema.build(),
    }
});
