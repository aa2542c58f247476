//! Gives a field's terms to tantivy.

use foldhash::HashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::{Stemmer, Word, are_pair, fold, index_words, pair, query_words, spelling};

pub(crate) const OFFSET_TERM: &str = "offset";
const MOST_REMEMBERED: usize = 200_000;

/// How a value is cut into terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cut {
    Stems(Stemmer),
    Unstemmed,
    /// Each word's [`spelling`], and each pair of neighbours.
    Wording,
    /// Each line of the value is one term.
    Lines,
    /// The value is numbers, which become the positions of the one term [`OFFSET_TERM`].
    Offsets,
}

impl Cut {
    fn mark(self) -> u8 {
        match self {
            Self::Stems(stemmer) => stemmer.0,
            Self::Unstemmed => 127,
            Self::Wording => 126,
            Self::Lines => 125,
            Self::Offsets => 124,
        }
    }

    fn of(mark: u8) -> Self {
        let mut others = [Self::Unstemmed, Self::Wording, Self::Lines, Self::Offsets].into_iter();
        others.find(|cut| cut.mark() == mark).unwrap_or(Self::Stems(Stemmer(mark)))
    }

    fn terms(self, word: &str) -> Box<[String]> {
        match self {
            Self::Stems(stemmer) => stemmer.stems(word).into(),
            Self::Unstemmed => [fold(word)].into(),
            Self::Wording => [spelling(word)].into(),
            Self::Lines | Self::Offsets => [word.to_owned()].into(),
        }
    }
}

/// A field's value. tantivy has one tokenizer for a field, so the value's first byte says how it is cut.
pub(crate) fn marked(cut: Cut, text: &str) -> String {
    format!("{}{text}", char::from(cut.mark()))
}

/// The tokenizer for [`marked`] values.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    /// For each cut, the terms of words already seen: stemming is most of the cost of indexing.
    remembered: HashMap<Cut, HashMap<Box<str>, Box<[String]>>>,
}

pub(crate) struct Stream {
    /// The terms, each followed by a space, so that two in a row are a pair.
    text: String,
    /// Each term's position, its range in `text`, and whether it is a pair.
    terms: std::vec::IntoIter<([u32; 3], bool)>,
    token: Token,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = Stream;

    fn token_stream(&mut self, value: &str) -> Stream {
        let cut = value.bytes().next().map_or(Cut::Lines, Cut::of);
        let value = value.get(1..).unwrap_or_default();
        if self.remembered.values().map(HashMap::len).sum::<usize>() > MOST_REMEMBERED {
            self.remembered.clear();
        }
        let remembered = self.remembered.entry(cut).or_default();
        let (mut text, mut terms) = (String::with_capacity(value.len()), Vec::new());
        let mut last = None;
        let mut add = |word| {
            let Word { text: written, offset } = word;
            let own = match remembered.get(written) {
                Some(own) => own,
                None => remembered.entry(written.into()).or_insert(cut.terms(written)),
            };
            for term in own.iter().filter(|term| !term.is_empty()) {
                let (start, end) = (text.len(), text.len() + term.len());
                if cut == Cut::Wording
                    && let Some((before, from)) = last.replace((word, start))
                    && are_pair(&before, &word)
                {
                    terms.push(([offset, from, end].map(|it| it as u32), true));
                }
                terms.push(([offset, start, end].map(|it| it as u32), false));
                text.push_str(term);
                text.push(' ');
            }
        };
        match cut {
            Cut::Stems(_) | Cut::Unstemmed => index_words(value, add),
            Cut::Wording => query_words(value).into_iter().for_each(add),
            Cut::Lines => {
                text.push_str(value);
                let mut start = 0;
                for line in value.split_terminator('\n') {
                    terms.push(([0, start, start + line.len() as u32], false));
                    start += line.len() as u32 + 1;
                }
            }
            Cut::Offsets => {
                let offsets = value.split(' ').filter_map(|number| number.parse().ok());
                offsets.for_each(|offset| add(Word { text: OFFSET_TERM, offset }));
            }
        }
        Stream { text, terms: terms.into_iter(), token: Token::default() }
    }
}

impl TokenStream for Stream {
    fn advance(&mut self) -> bool {
        let Some(([position, start, end], is_pair)) = self.terms.next() else { return false };
        self.token.position = position as usize;
        self.token.text.clear();
        let text = &self.text[start as usize..end as usize];
        if is_pair {
            self.token.text.extend(pair(text))
        } else {
            self.token.text.push_str(text)
        }
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
