//! `Content-Usage` lines and headers (U2, U4), from the IETF's AI preferences drafts.

use crate::definition::{INDEX_ONLY, NONE, SKIP};
use crate::{Definition, Purpose, SignalKind, Vocabulary, name};

const KIND: Option<SignalKind> = Some(SignalKind {
    key: "content_usage",
    title: "Content-Usage",
    signals: &[name::CONTENT_USAGE],
});

pub(super) const SEARCH: Definition = Definition {
    name: "content_usage.search",
    effects: [NONE, SKIP, NONE],
    english: "Content-Usage refuses search",
    arabic: "إشارة Content-Usage ترفض البحث",
    written: "`Content-Usage: search=n`",
    example: "Content-Usage: search=n",
    kind: KIND,
    header: Some(name::CONTENT_USAGE),
    read: Some(|reader| Vocabulary::CONTENT_USAGE.read(reader, Purpose::Search)),
    ..Definition::DEFAULT
};

pub(super) const TRAIN: Definition = Definition {
    name: "content_usage.train",
    effects: [INDEX_ONLY, NONE, NONE],
    english: "Content-Usage refuses AI training",
    arabic: "إشارة Content-Usage ترفض تدريب الذكاء الاصطناعي",
    written: "`train-ai=n`, or `n` on an older label that covers training",
    example: "Content-Usage: train-ai=n",
    kind: KIND,
    header: Some(name::CONTENT_USAGE),
    read: Some(|reader| Vocabulary::CONTENT_USAGE.read(reader, Purpose::Train)),
    ..Definition::DEFAULT
};

pub(super) const AI_INPUT: Definition = Definition {
    name: "content_usage.ai_input",
    effects: [NONE, NONE, INDEX_ONLY],
    english: "Content-Usage refuses AI input",
    arabic: "إشارة Content-Usage ترفض الاستخدام في إجابات الذكاء الاصطناعي",
    written: "`ai-use=n`, or `n` on an older label that covers it",
    example: "Content-Usage: ai-use=n",
    kind: KIND,
    header: Some(name::CONTENT_USAGE),
    read: Some(|reader| Vocabulary::CONTENT_USAGE.read(reader, Purpose::AiInput)),
    ..Definition::DEFAULT
};
