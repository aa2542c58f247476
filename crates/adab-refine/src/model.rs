//! A user's fastText model of languages, such as GlotLID.

use std::io::Read;

use fasttext::FastText;

use crate::Language;

/// A text is judged by this many pieces, from all over it.
const MOST_PIECES: usize = 8;
const PIECE_BYTES: usize = 600;

/// Below this probability, a piece has no language.
const LEAST_PROBABILITY: f32 = 0.3;

/// A fastText classifier whose labels are languages, as `__label__ary_Arab` or `__label__ar`.
pub struct LanguageModel {
    model: FastText,
    languages: foldhash::HashMap<String, &'static Language>,
}

impl LanguageModel {
    /// Reads a `.bin` or `.ftz` model, or says why it cannot be used.
    pub fn read(mut model: impl Read) -> Result<Self, String> {
        let model = FastText::load(&mut model)
            .map_err(|error| format!("it is not a whole fastText model: {error}"))?;
        let labelled = model.get_labels().0.into_iter().filter_map(|label| {
            let language = Language::named(label.strip_prefix("__label__").unwrap_or(&label))?;
            Some((label, language))
        });
        let languages: foldhash::HashMap<_, _> = labelled.collect();
        if languages.is_empty() {
            return Err("none of its labels is a language, such as __label__arb_Arab".to_owned());
        }
        Ok(Self { model, languages })
    }

    /// The language of most of a text, and the share of the text that is in it.
    pub fn detect(&self, text: &str) -> Option<(&'static Language, f32)> {
        let count = (text.len() / PIECE_BYTES).clamp(1, MOST_PIECES);
        let step = text.len() / count;
        let mut votes = Vec::new();
        for start in (0..count).map(|piece| piece * step) {
            let end = text.ceil_char_boundary(start + step.min(2 * PIECE_BYTES));
            // fastText reads no further than the first line.
            let piece = text[text.floor_char_boundary(start)..end].replace('\n', " ");
            if piece.contains(char::is_alphabetic) {
                let best = self.model.predict(&piece, 1, LEAST_PROBABILITY).pop();
                votes.push(best.and_then(|best| self.languages.get(&best.label).copied()));
            }
        }
        let votes_for = |language: &Language| {
            votes.iter().flatten().filter(|vote| vote.name() == language.name()).count()
        };
        let language = votes.iter().rev().flatten().copied().max_by_key(|it| votes_for(it))?;
        Some((language, votes_for(language) as f32 / votes.len() as f32))
    }
}
