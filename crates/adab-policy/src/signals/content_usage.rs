//! `Content-Usage` lines and headers (U2, U4), from the IETF's AI preferences drafts.

use sfv::{Dictionary, ListEntry, Parser};

use super::{Signal, name, statements_by_source};
use crate::{AsUrl, Rule, Verdicts};

/// Each rule with its current label, and the older labels that cover the same use.
const LABELS: [(Rule, &[&str]); 3] = [
    (Rule::ContentUsageSearch, &["search"]),
    (Rule::ContentUsageTrain, &["train-ai", "train-genai", "ai", "genai", "tdm", "all", "bots"]),
    (Rule::ContentUsageAiInput, &["ai-use", "ai-output", "inference", "tdm", "all", "bots"]),
];

pub(crate) fn apply(signals: &[Signal], url: &dyn AsUrl, verdicts: &mut Verdicts) {
    for statements in statements_by_source(signals, name::CONTENT_USAGE, url) {
        // The longest path selects whole statements, and shorter ones contribute nothing.
        let longest = statements.iter().map(|&(length, _)| length).max();
        for (_, statement) in statements.into_iter().filter(|&(length, _)| Some(length) == longest)
        {
            let Ok(dictionary) = Parser::new(statement).parse::<Dictionary>() else { continue };
            for (label, _) in dictionary.iter().filter(|(_, entry)| is_refusal(entry)) {
                let covered = LABELS.iter().filter(|(_, labels)| labels.contains(&label.as_str()));
                covered.for_each(|&(rule, _)| verdicts.apply(rule));
            }
        }
    }
}

fn is_refusal(entry: &ListEntry) -> bool {
    matches!(entry, ListEntry::Item(item) if item.bare_item.as_token().is_some_and(|token| token.as_str() == "n"))
}
