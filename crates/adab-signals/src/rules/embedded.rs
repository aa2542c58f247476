//! Refusals in a file's own metadata.

use super::tdm;
use crate::definition::{INDEX_ONLY, NONE};
use crate::reader::Reader;
use crate::{Definition, Purpose, Source, name};

pub(super) const RESERVED: Definition = Definition {
    name: "embedded.reserved",
    effects: [INDEX_ONLY, NONE, INDEX_ONLY],
    english: "the file's own metadata refuses the use",
    arabic: "البيانات الوصفية داخل الملف ترفض الاستخدام",
    written: "the file's own metadata refuses the use (IPTC Data Mining, TDMRep in PDF or EPUB)",
    example: "DMI-PROHIBITED",
    made_for: Some(Purpose::Train),
    read: Some(read),
    ..Definition::DEFAULT
};

fn read(reader: &mut Reader<'_>) {
    for signal in reader.signals.iter().filter(|signal| signal.source == Source::Embedded) {
        let refuses = match &*signal.name {
            name::DATA_MINING => signal.value.to_ascii_uppercase().contains("DMI-PROHIBITED"),
            name::TDM_RESERVATION => tdm::reserves(&signal.value),
            // Metadata that cannot be read may hold a refusal.
            other => other == name::UNAVAILABLE,
        };
        if refuses {
            reader.refuse(signal);
        }
    }
}
