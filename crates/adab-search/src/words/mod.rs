//! From text to the terms that it is indexed and searched by.

mod arabic;
mod fold;
mod split;
mod stem;
mod tokenizer;
mod wording;

pub(crate) use fold::fold;
pub(crate) use split::{Word, index_words, query_words};
pub(crate) use stem::Stemmer;
pub(crate) use tokenizer::{Cut, Terms, marked};
pub(crate) use wording::{are_pair, name, names, pair, spelling};

#[cfg(test)]
mod tests;
