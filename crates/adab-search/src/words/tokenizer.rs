//! Gives a field's terms to tantivy.

use foldhash::HashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::{Stemmer, fold, index_words};

const UNSTEMMED: u8 = 127;
const MOST_REMEMBERED: usize = 200_000;

/// A field's value. tantivy has one tokenizer for a field, so the value's first byte names the page's stemmer.
pub(crate) fn marked(stemmer: Option<Stemmer>, text: &str) -> String {
    format!("{}{text}", char::from(stemmer.map_or(UNSTEMMED, |stemmer| stemmer.0)))
}

/// The tokenizer for [`marked`] values.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    /// For each mark, the terms of words already seen: stemming is most of the cost of indexing.
    remembered: HashMap<u8, HashMap<Box<str>, Box<[String]>>>,
}

pub(crate) struct Stream {
    /// The terms, end to end.
    text: String,
    /// Each term's position, and its range in `text`.
    terms: std::vec::IntoIter<[u32; 3]>,
    token: Token,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = Stream;

    fn token_stream(&mut self, value: &str) -> Stream {
        let mark = value.bytes().next().unwrap_or(UNSTEMMED);
        if self.remembered.values().map(HashMap::len).sum::<usize>() > MOST_REMEMBERED {
            self.remembered.clear();
        }
        let remembered = self.remembered.entry(mark).or_default();
        let (mut text, mut terms) = (String::with_capacity(value.len()), Vec::new());
        index_words(value.get(1..).unwrap_or_default(), |word| {
            let stems = match remembered.get(word.text) {
                Some(stems) => stems,
                None => remembered.entry(word.text.into()).or_insert(match mark {
                    UNSTEMMED => [fold(word.text)].into(),
                    _ => Stemmer(mark).stems(word.text).into(),
                }),
            };
            for stem in stems.iter().filter(|stem| !stem.is_empty()) {
                terms.push([word.offset, text.len(), text.len() + stem.len()].map(|it| it as u32));
                text.push_str(stem);
            }
        });
        Stream { text, terms: terms.into_iter(), token: Token::default() }
    }
}

impl TokenStream for Stream {
    fn advance(&mut self) -> bool {
        let Some([position, start, end]) = self.terms.next() else { return false };
        self.token.position = position as usize;
        self.token.text.clear();
        self.token.text.push_str(&self.text[start as usize..end as usize]);
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
