//! The `key=value` statements of `Content-Signal` and `Content-Usage` (U2 to U4).

use adab_robots::{Field, Pattern, split_usage_path};

use crate::reader::Reader;
use crate::{Purpose, Signal, Source, name, unquoted};

/// The keys and the words of one of the two fields.
#[derive(Debug, PartialEq, Eq)]
pub struct Vocabulary {
    signal: &'static str,
    /// For training, search and AI input.
    keys: [&'static str; 3],
    /// Labels of earlier drafts, with the purposes that each covers.
    older: &'static [(&'static str, &'static [Purpose])],
    yes: &'static str,
    no: &'static str,
}

impl Vocabulary {
    /// That of `Content-Signal`.
    pub const CONTENT_SIGNAL: Self = Self {
        signal: name::CONTENT_SIGNAL,
        keys: ["ai-train", "search", "ai-input"],
        older: &[],
        yes: "yes",
        no: "no",
    };
    /// That of `Content-Usage`, from the IETF's AI preferences drafts.
    pub const CONTENT_USAGE: Self = Self {
        signal: name::CONTENT_USAGE,
        keys: ["train-ai", "search", "ai-use"],
        older: &[
            ("train-genai", &[Purpose::Train]),
            ("ai", &[Purpose::Train]),
            ("genai", &[Purpose::Train]),
            ("ai-output", &[Purpose::AiInput]),
            ("inference", &[Purpose::AiInput]),
            ("tdm", &[Purpose::Train, Purpose::AiInput]),
            ("all", &[Purpose::Train, Purpose::AiInput]),
            ("bots", &[Purpose::Train, Purpose::AiInput]),
        ],
        yes: "y",
        no: "n",
    };

    /// The vocabulary of a robots.txt line, if it is a usage line.
    pub fn of(field: Field) -> Option<&'static Self> {
        match field {
            Field::ContentSignal => Some(&Self::CONTENT_SIGNAL),
            Field::ContentUsage => Some(&Self::CONTENT_USAGE),
            _ => None,
        }
    }

    /// The key that stands for a purpose.
    pub fn key(&self, purpose: Purpose) -> &'static str {
        self.keys[purpose as usize]
    }

    /// How it says yes or no.
    pub fn word(&self, allows: bool) -> &'static str {
        if allows { self.yes } else { self.no }
    }

    /// Whether a key is a label of an earlier draft.
    pub fn is_older_label(&self, key: &str) -> bool {
        self.older.iter().any(|(label, _)| label.eq_ignore_ascii_case(key))
    }

    /// The purpose that a key evidently means, also where it is the other field's or has an underscore.
    pub fn purpose_meant(key: &str) -> Option<Purpose> {
        let is_meant = |known: &str| {
            let letters =
                key.bytes().map(|b| if b == b'_' { b'-' } else { b.to_ascii_lowercase() });
            letters.eq(known.bytes())
        };
        let fields = [&Self::CONTENT_SIGNAL, &Self::CONTENT_USAGE];
        let mut purposes = Purpose::ALL.iter().copied();
        purposes.find(|&purpose| fields.iter().any(|field| is_meant(field.key(purpose))))
    }

    /// Whether a value evidently means yes or no.
    pub fn answer_meant(value: &str) -> Option<bool> {
        let is_among = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
        if is_among(["no", "n", "false", "0", "disallow"]) {
            Some(false)
        } else {
            is_among(["yes", "y", "true", "1", "allow"]).then_some(true)
        }
    }

    /// A refusal counts however it is spelt. A permission, which can lift one, must be spelt properly.
    fn answer(&self, purpose: Purpose, key: &str, value: &str) -> Option<bool> {
        let is_proper = key.eq_ignore_ascii_case(self.key(purpose))
            || (self.older.iter()).any(|(label, covers)| {
                label.eq_ignore_ascii_case(key) && covers.contains(&purpose)
            });
        if is_proper && value.eq_ignore_ascii_case(self.yes) {
            return Some(true);
        }
        let is_meant = is_proper || Self::purpose_meant(key) == Some(purpose);
        (is_meant && Self::answer_meant(value) == Some(false)).then_some(false)
    }

    /// Reports what the field says of a purpose.
    pub(crate) fn read(&self, reader: &mut Reader<'_>, purpose: Purpose) {
        let answer = |key: &str, value: &str| self.answer(purpose, key, value);
        for (signal, allows) in deciding(reader, self.signal, answer) {
            reader.state(signal, purpose, allows);
        }
    }
}

/// The statements that decide a question, and whether each allows.
///
/// Among the lines of robots.txt that answer it, the one with the longest path decides, and a refusal wins a tie
/// (U3). Each header and tag decides for itself (U10).
pub(crate) fn deciding<'a>(
    reader: &Reader<'a>,
    name: &'static str,
    answer: impl Fn(&str, &str) -> Option<bool>,
) -> Vec<(&'a Signal, bool)> {
    let mut found = Vec::new();
    let mut best_line: Option<(usize, bool, &Signal)> = None;
    for signal in reader.named(name) {
        let Some((length, statement)) = scoped_statement(&signal.value, reader.subject.url) else {
            continue;
        };
        let answers = pairs(statement).filter_map(|(key, value)| answer(key, value));
        let Some(allows) = answers.min() else { continue };
        if signal.source != Source::Robots {
            found.push((signal, allows));
        } else if best_line.is_none_or(|best| (length, !allows) > (best.0, !best.1)) {
            best_line = Some((length, allows, signal));
        }
    }
    found.extend(best_line.map(|(_, allows, signal)| (signal, allows)));
    found
}

/// Splits a usage line into the length of its path and its statement, if the path covers the URL (U3).
pub(crate) fn scoped_statement<'a>(value: &'a str, url: &str) -> Option<(usize, &'a str)> {
    // No path means the whole site, exactly as `/` does.
    let (Some(path), statement) = split_usage_path(value) else { return Some((1, value)) };
    let pattern = Pattern::new(path);
    pattern.matches(url).then(|| (pattern.specificity(), statement))
}

/// Each `key=value`, whether commas, semicolons or only blanks part them.
fn pairs(statement: &str) -> impl Iterator<Item = (&str, &str)> {
    statement.split([',', ';', '،']).flat_map(|item| {
        item.split('=').zip(item.split('=').skip(1)).map(|(before, after)| {
            let key = before.split_whitespace().next_back().unwrap_or_default();
            let value = after.split_whitespace().next().unwrap_or_default();
            (unquoted(key), unquoted(value))
        })
    })
}
