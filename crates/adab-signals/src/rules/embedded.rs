//! Refusals in a file's own metadata.

use super::tdm;
use crate::definition::{INDEX_ONLY, SKIP};
use crate::reader::Reader;
use crate::{Definition, Purpose, Signal, Source, name};

pub(super) const RESERVED: Definition = Definition {
    name: "embedded.reserved",
    effects: [INDEX_ONLY, SKIP, INDEX_ONLY],
    english: "the file's own metadata refuses the use",
    arabic: "البيانات الوصفية داخل الملف ترفض الاستخدام",
    written: "the file's own metadata refuses the use (IPTC Data Mining, C2PA, TDMRep); only a plain `DMI-PROHIBITED` refuses search",
    example: "DMI-PROHIBITED",
    made_for: Some(Purpose::Train),
    read: Some(read),
    ..Definition::DEFAULT
};

fn read(reader: &mut Reader<'_>) {
    for signal in reader.signals.iter().filter(|signal| signal.source == Source::Embedded) {
        for &purpose in refused_by(signal) {
            reader.state(signal, purpose, false);
        }
    }
}

fn refused_by(signal: &Signal) -> &'static [Purpose] {
    const MINING: &[Purpose] = &[Purpose::Train, Purpose::AiInput];
    match &*signal.name {
        name::DATA_MINING => match signal.value.to_ascii_uppercase().split_once("DMI-PROHIBITED") {
            Some((_, "")) => Purpose::ALL,
            Some(_) => MINING,
            None => &[],
        },
        name::TRAINING_MINING => match signal.value.split_once('=') {
            None | Some((_, "allowed")) => &[],
            Some(("ai_training" | "ai_generative_training", _)) => &[Purpose::Train],
            Some(("ai_inference", _)) => &[Purpose::AiInput],
            Some(_) => MINING,
        },
        name::TDM_RESERVATION if tdm::reserves(&signal.value) => MINING,
        // Metadata that cannot be read may hold a refusal.
        name::UNAVAILABLE => MINING,
        _ => &[],
    }
}
