//! `Content-Signal` lines and headers (U2, U3).

use crate::definition::{INDEX_ONLY, NONE, SKIP};
use crate::reader::Reader;
use crate::vocabulary::deciding;
use crate::{Definition, Purpose, SignalKind, Vocabulary, name};

const KIND: Option<SignalKind> = Some(SignalKind {
    key: "content_signal",
    title: "Content-Signal",
    signals: &[name::CONTENT_SIGNAL],
});

pub(super) const SEARCH: Definition = Definition {
    name: "content_signal.search",
    effects: [NONE, SKIP, NONE],
    english: "Content-Signal refuses search",
    arabic: "إشارة Content-Signal ترفض البحث",
    written: "`Content-Signal: search=no`",
    example: "Content-Signal: search=no",
    kind: KIND,
    header: Some(name::CONTENT_SIGNAL),
    read: Some(|reader| Vocabulary::CONTENT_SIGNAL.read(reader, Purpose::Search)),
    ..Definition::DEFAULT
};

pub(super) const AI_TRAIN: Definition = Definition {
    name: "content_signal.ai_train",
    effects: [INDEX_ONLY, NONE, NONE],
    english: "Content-Signal refuses AI training",
    arabic: "إشارة Content-Signal ترفض تدريب الذكاء الاصطناعي",
    written: "`ai-train=no`",
    example: "Content-Signal: ai-train=no",
    kind: KIND,
    header: Some(name::CONTENT_SIGNAL),
    read: Some(|reader| Vocabulary::CONTENT_SIGNAL.read(reader, Purpose::Train)),
    ..Definition::DEFAULT
};

pub(super) const AI_INPUT: Definition = Definition {
    name: "content_signal.ai_input",
    effects: [NONE, NONE, INDEX_ONLY],
    english: "Content-Signal refuses AI input",
    arabic: "إشارة Content-Signal ترفض الاستخدام في إجابات الذكاء الاصطناعي",
    written: "`ai-input=no`",
    example: "Content-Signal: ai-input=no",
    kind: KIND,
    header: Some(name::CONTENT_SIGNAL),
    read: Some(|reader| Vocabulary::CONTENT_SIGNAL.read(reader, Purpose::AiInput)),
    ..Definition::DEFAULT
};

pub(super) const USE: Definition = Definition {
    name: "content_signal.use",
    effects: [INDEX_ONLY, INDEX_ONLY, INDEX_ONLY],
    english: "Content-Signal limits what may be kept",
    arabic: "إشارة Content-Signal تقيّد ما يجوز حفظه",
    written: "`use=immediate`; `use=reference` refuses training alone",
    example: "Content-Signal: use=immediate",
    kind: KIND,
    header: Some(name::CONTENT_SIGNAL),
    read: Some(read_ceiling),
    ..Definition::DEFAULT
};

/// `use` is a ceiling on what may be kept. It never consents to a purpose.
fn read_ceiling(reader: &mut Reader<'_>) {
    for &purpose in Purpose::ALL {
        let leaves_room = |key: &str, value: &str| {
            if !key.eq_ignore_ascii_case("use") {
                return None;
            }
            match value.to_ascii_lowercase().as_str() {
                "immediate" => Some(false),
                "reference" => Some(purpose != Purpose::Train),
                "full" => Some(true),
                _ => None,
            }
        };
        for (signal, has_room) in deciding(reader, name::CONTENT_SIGNAL, leaves_room) {
            if !has_room {
                reader.state(signal, purpose, false);
            }
        }
    }
}
