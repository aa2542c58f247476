//! Masks email addresses, phone numbers, IBANs and card numbers.

mod bank;
mod email;
mod number;
mod phone;

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::number::Run;

/// A kind of personal data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Personal {
    /// An email address.
    Email,
    /// A phone or fax number.
    Phone,
    /// An international bank account number.
    Iban,
    /// The number of a payment card.
    Card,
}

impl Personal {
    /// What stands in its place.
    pub fn mask(self) -> &'static str {
        match self {
            Self::Email => "[email]",
            Self::Phone => "[phone]",
            Self::Iban => "[iban]",
            Self::Card => "[card]",
        }
    }
}

/// A text without its personal data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Masked<'a> {
    /// The text, which is borrowed where nothing was masked.
    pub text: Cow<'a, str>,
    /// What each mask stands for.
    pub found: Vec<Personal>,
}

/// Replaces personal data with `[email]`, `[phone]`, `[iban]` and `[card]`.
pub fn mask(text: &str) -> Masked<'_> {
    let found = find_personal(text);
    if found.is_empty() {
        return Masked { text: text.into(), found: Vec::new() };
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for (range, kind) in &found {
        masked.extend([&text[done..range.start], kind.mask()]);
        done = range.end;
    }
    masked += &text[done..];
    Masked { text: masked.into(), found: found.into_iter().map(|(_, kind)| kind).collect() }
}

/// Where a text has personal data, in order and without overlaps.
pub fn find_personal(text: &str) -> Vec<(Range<usize>, Personal)> {
    let mut found: Vec<_> = email::find(text).map(|range| (range, Personal::Email)).collect();
    let (mut run, mut from, mut last_phone) = (Run::new(text), 0, None);
    while let Some(start) = number::next_digit(text, from) {
        if let Some(range) = bank::iban_around(text, start) {
            from = range.end;
            found.push((range, Personal::Iban));
            continue;
        }
        from = run.read(start);
        let matched = run.numbers().find_map(|number| {
            if bank::is_card(&number) {
                Some((number.range(), Personal::Card))
            } else {
                phone::range_of(&number, last_phone).map(|range| (range, Personal::Phone))
            }
        });
        if let Some((range, kind)) = matched {
            from = range.end;
            last_phone = (kind == Personal::Phone).then_some(range.end);
            found.push((range, kind));
        }
    }
    found.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    found.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end);
    found
}
