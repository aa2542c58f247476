//! What each kind of evidence adds to a page's text score, for each unit of the query's rarity.
//!
//! They were fitted together, on the tuning manuals of `bench/search/index_terms.py` and on the Debian handbook.

pub(super) struct Weights {
    // BM25 in each field.
    pub title: f32,
    pub unstemmed_title: f32,
    pub headings: f32,
    pub body: f32,
    pub anchors: f32,
    pub url: f32,
    /// A word that is in the page at all, however long that is (BM25+).
    pub presence: f32,

    // The query as each kind of `Name`.
    pub title_name: f32,
    pub heading_name: f32,
    pub member_name: f32,
    pub verbatim_name: f32,
    pub function_name: f32,
    pub entry_name: f32,
    pub link_name: f32,

    /// A word as it was typed.
    pub spelling: f32,
    /// An Arabic stem stands for more words than others do, so the spelling says more.
    pub arabic_spelling: f32,
    /// Two such words in a row.
    pub pair: f32,
    /// The query within the text of a link to the page.
    pub in_link: f32,
    /// The query in its own letter case, and not as part of a longer identifier.
    pub verbatim: f32,
    /// The query with a bracket after it.
    pub call: f32,

    /// The most for having the query many times.
    pub repeats: f32,
    /// Two words in the query's order.
    pub in_order: f32,
    pub in_order_in_title: f32,
    /// Three or more words in a row, as they were typed or by their stems.
    pub same_phrase: f32,
    pub like_phrase: f32,
    /// Words within a sentence or two, and within a paragraph.
    pub in_sentence: f32,
    pub in_paragraph: f32,

    // The page's best section.
    pub section_body: f32,
    pub section_heading: f32,
}

pub(super) const WEIGHTS: Weights = Weights {
    title: 0.5,
    unstemmed_title: 0.7,
    headings: 0.1,
    body: 1.2,
    anchors: 2.5,
    url: 0.1,
    presence: 0.5,
    title_name: 3.3,
    heading_name: 0.3,
    member_name: 1.1,
    verbatim_name: 6.7,
    function_name: 2.4,
    entry_name: 0.4,
    link_name: 5.5,
    spelling: 1.1,
    arabic_spelling: 2.6,
    pair: 0.55,
    in_link: 1.9,
    verbatim: 2.3,
    call: 1.2,
    repeats: 2.2,
    in_order: 0.85,
    in_order_in_title: 6.2,
    same_phrase: 1.5,
    like_phrase: 1.3,
    in_sentence: 3.5,
    in_paragraph: 1.7,
    section_body: 0.5,
    section_heading: 3.2,
};
