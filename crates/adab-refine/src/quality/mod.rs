//! The repetition and quality rules of FineWeb-2 (Penedo et al., 2025), which build on those of Gopher (Rae et al.,
//! 2021). The thresholds and stop words of each language are FineWeb-2's, and those of English are Gopher's.

mod repetition;
mod tokens;

use serde::{Deserialize, Serialize};

use self::tokens::{Token, Tokenizer};
use crate::Language;
use crate::chars::ends_sentence;

const FEWEST_WORDS: usize = 50;
const MOST_WORDS: usize = 100_000;
const FEWEST_STOP_WORDS: usize = 2;
const MOST_REPEATED_LINE_CHARS: f64 = 0.1;
const MOST_SYMBOLS_A_TOKEN: f64 = 0.1;
const MOST_BULLET_LINES: f64 = 0.9;
const MOST_ELLIPSIS_LINES: f64 = 0.3;

/// The first rule that a text fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`Flaw::meaning` documents each rule, for users too")]
pub enum Flaw {
    RepeatedLines,
    TopNgram,
    RepeatedNgrams,
    FewSentences,
    List,
    Short,
    Long,
    WordLength,
    Symbols,
    Bullets,
    Ellipses,
    FewLetters,
    FewStopWords,
}

impl Flaw {
    /// The rule, in a few words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::RepeatedLines => "too many lines are repeated",
            Self::TopNgram => "one phrase is too much of the text",
            Self::RepeatedNgrams => "too many passages are repeated",
            Self::FewSentences => "too few lines end as sentences do",
            Self::List => "too many lines for its words",
            Self::Short => "fewer than 50 words",
            Self::Long => "more than 100,000 words",
            Self::WordLength => "its words are too short or too long",
            Self::Symbols => "too many hashes or ellipses",
            Self::Bullets => "nearly all lines are bullet points",
            Self::Ellipses => "too many lines end in an ellipsis",
            Self::FewLetters => "too few words have letters",
            Self::FewStopWords => "it lacks the language's commonest words",
        }
    }
}

/// The limits for one language.
pub(crate) struct Thresholds {
    repeated_lines: f64,
    /// The most of the text that the commonest 2-, 3- and 4-gram may be.
    top_ngrams: [f64; 3],
    /// The most of the text that repeated 5- to 10-grams may be.
    repeated_ngrams: [f64; 6],
    sentence_lines: f64,
    lines_a_token: f64,
    word_length: [f64; 2],
    tokens_with_letters: f64,
    /// With spaces between them.
    stop_words: &'static str,
}

impl Thresholds {
    /// Gopher's and FineWeb's, for a text whose language is not known.
    const GENERAL: Self = Self {
        repeated_lines: 0.3,
        top_ngrams: [0.2, 0.18, 0.16],
        repeated_ngrams: [0.15, 0.14, 0.13, 0.12, 0.11, 0.1],
        sentence_lines: 0.12,
        lines_a_token: 0.3,
        word_length: [3.0, 10.0],
        tokens_with_letters: 0.8,
        stop_words: "",
    };

    pub(crate) fn parse(fields: &'static str) -> Option<Self> {
        let (numbers, stop_words) = fields.split_once('\t')?;
        let numbers: Vec<f64> = numbers.split(' ').filter_map(|it| it.parse().ok()).collect();
        let numbers: [f64; 15] = numbers.try_into().ok()?;
        Some(Self {
            repeated_lines: numbers[0],
            top_ngrams: numbers[1..4].try_into().ok()?,
            repeated_ngrams: numbers[4..10].try_into().ok()?,
            sentence_lines: numbers[10],
            lines_a_token: numbers[11],
            word_length: [numbers[12], numbers[13]],
            tokens_with_letters: numbers[14],
            stop_words,
        })
    }
}

/// The first of FineWeb-2's rules that a plain text fails, if any.
pub fn find_flaw(text: &str, language: Option<&Language>) -> Option<Flaw> {
    let limits = language.and_then(Language::thresholds).unwrap_or(Thresholds::GENERAL);
    let mut lines: Vec<&str> = text.lines().collect();
    let line_count = lines.len();
    lines.retain(|line| !line.trim_start().is_empty());
    if lines.is_empty() {
        return Some(Flaw::Short);
    }
    // Tokens take several times a text's size, and a text of this size has too many words in any script.
    if text.len() > MOST_WORDS * 100 {
        return Some(Flaw::Long);
    }
    let (chars, breaks) =
        (text.chars().count(), memchr::memchr_iter(b'\n', text.as_bytes()).count());
    let (repeated_lines, repeated_chars) = repetition::repeated_lines(&lines);
    if share(repeated_lines, lines.len()) > limits.repeated_lines {
        return Some(Flaw::RepeatedLines);
    }
    let tokenizer = Tokenizer::of(language);
    let tokens = tokenizer.split(text);
    if let Some(flaw) = repetition::of_ngrams(&tokens, chars, &limits) {
        return Some(flaw);
    }
    let sentences = lines.iter().filter(|line| line.ends_with(ends_sentence)).count();
    if share(sentences, lines.len()) < limits.sentence_lines {
        Some(Flaw::FewSentences)
    } else if share(repeated_chars, chars - breaks) > MOST_REPEATED_LINE_CHARS {
        Some(Flaw::RepeatedLines)
    } else if share(breaks, tokens.len()) > limits.lines_a_token {
        Some(Flaw::List)
    } else {
        of_length(&tokens, &limits, tokenizer)
            .or_else(|| of_symbols(text, &lines, line_count, tokens.len()))
            .or_else(|| of_vocabulary(text, &tokens, &limits, tokenizer))
    }
}

fn of_length(tokens: &[Token<'_>], limits: &Thresholds, tokenizer: Tokenizer) -> Option<Flaw> {
    let words = tokens.iter().filter(|token| token.is_word);
    let count = words.clone().count();
    let mean = share(words.map(|word| word.chars as usize).sum(), count);
    let [shortest, longest] = limits.word_length;
    if count < FEWEST_WORDS {
        Some(Flaw::Short)
    } else if count > MOST_WORDS {
        Some(Flaw::Long)
    } else if tokenizer.finds_words() && (mean < shortest || (longest > 0.0 && mean > longest)) {
        Some(Flaw::WordLength)
    } else {
        None
    }
}

/// `line_count` counts the empty lines too.
fn of_symbols(text: &str, lines: &[&str], line_count: usize, tokens: usize) -> Option<Flaw> {
    let count = |sign: &str| memchr::memmem::find_iter(text.as_bytes(), sign).count();
    let lines = |is_one: fn(&str) -> bool| {
        share(lines.iter().filter(|line| is_one(line.trim())).count(), line_count)
    };
    if share(count("#").max(count("...") + count("…")), tokens) > MOST_SYMBOLS_A_TOKEN {
        Some(Flaw::Symbols)
    } else if lines(|line| line.starts_with(['•', '-'])) > MOST_BULLET_LINES {
        Some(Flaw::Bullets)
    } else if lines(|line| line.ends_with("...") || line.ends_with('…')) > MOST_ELLIPSIS_LINES {
        Some(Flaw::Ellipses)
    } else {
        None
    }
}

fn of_vocabulary(
    text: &str,
    tokens: &[Token<'_>],
    limits: &Thresholds,
    tokenizer: Tokenizer,
) -> Option<Flaw> {
    let with_letters = tokens.iter().filter(|token| token.has_letter).count();
    if share(with_letters, tokens.len()) < limits.tokens_with_letters {
        return Some(Flaw::FewLetters);
    }
    let is_used = |word: &&str| match tokenizer.finds_words() {
        true => tokens.iter().any(|token| token.text == *word),
        false => text.contains(word),
    };
    let used = limits.stop_words.split(' ').filter(is_used).take(FEWEST_STOP_WORDS).count();
    (used < FEWEST_STOP_WORDS && !limits.stop_words.is_empty()).then_some(Flaw::FewStopWords)
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
