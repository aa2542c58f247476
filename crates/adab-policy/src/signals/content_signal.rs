//! `Content-Signal` lines and headers (U2, U3).

use super::{Signal, name, statements_by_source, unquoted};
use crate::{AsUrl, Purpose, Rule, Verdicts};

pub(crate) fn apply(signals: &[Signal], url: &dyn AsUrl, verdicts: &mut Verdicts) {
    for statements in statements_by_source(signals, name::CONTENT_SIGNAL, url) {
        let pairs: Vec<(usize, &str, &str)> = statements
            .iter()
            .flat_map(|&(length, text)| pairs(text).map(move |(key, value)| (length, key, value)))
            .collect();
        // Whether a longest line that names the key gives it this value; so `no` wins a tie.
        let says = |key: &str, value: &str| {
            let naming = || pairs.iter().filter(|pair| pair.1.eq_ignore_ascii_case(key));
            let longest = naming().map(|pair| pair.0).max();
            naming().any(|pair| Some(pair.0) == longest && pair.2.eq_ignore_ascii_case(value))
        };
        let refusals = [
            ("search", "no", Rule::ContentSignalSearch),
            ("ai-train", "no", Rule::ContentSignalAiTrain),
            ("ai-input", "no", Rule::ContentSignalAiInput),
            ("use", "immediate", Rule::ContentSignalUse),
        ];
        refusals
            .into_iter()
            .filter(|(key, value, _)| says(key, value))
            .for_each(|(_, _, rule)| verdicts.apply(rule));
        if says("use", "reference") {
            verdicts.apply_to(Purpose::Train, Rule::ContentSignalUse);
        }
    }
}

/// Each `key=value`, whether commas, semicolons or only blanks part them.
fn pairs(statement: &str) -> impl Iterator<Item = (&str, &str)> {
    statement.split([',', ';', '،']).flat_map(|item| {
        item.split('=').zip(item.split('=').skip(1)).map(|(before, after)| {
            let word = |word: Option<_>| unquoted(word.unwrap_or_default());
            (word(before.split_whitespace().next_back()), word(after.split_whitespace().next()))
        })
    })
}
