//! From text to the terms that it is indexed and searched by.

mod arabic;
mod bloom;
mod fold;
mod names;
mod split;
mod stem;
mod tokenizer;
mod wording;

pub(crate) use arabic::is_arabic;
pub(crate) use bloom::Key;
pub(crate) use fold::fold;
pub(crate) use names::{
    Name, Suggestion, entry_names, heading_names, site_term, suggestion_key, title_names,
    without_label,
};
pub(crate) use split::{Word, index_words, query_words};
pub(crate) use stem::Stemmer;
pub(crate) use tokenizer::{Cut, OFFSET_TERM, Terms, marked};
pub(crate) use wording::{Vocabulary, are_pair, identifiers, spelling};

#[cfg(test)]
mod tests;
