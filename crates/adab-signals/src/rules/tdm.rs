//! The TDM Reservation Protocol (U5, U6).

use crate::definition::{INDEX_ONLY, NONE};
use crate::reader::Reader;
use crate::{Definition, Purpose, Signal, SignalKind, Source, name, unquoted};

/// The terms of a policy that lifts a reservation.
pub const GRANTED: &str = "tdm:mine is granted with no duty or constraint";
/// Where a reservation can stand, apart from a file's own metadata.
pub const SOURCES: [Source; 3] = [Source::Tdmrep, Source::Header, Source::Meta];

pub(super) const RESERVED: Definition = Definition {
    name: "tdm.reserved",
    effects: [INDEX_ONLY, NONE, INDEX_ONLY],
    english: "text and data mining rights are reserved",
    arabic: "حقوق التنقيب في النصوص والبيانات محفوظة",
    written: "TDMRep reservation 1",
    example: "TDM-Reservation: 1",
    made_for: Some(Purpose::Train),
    kind: Some(SignalKind { key: "tdmrep", title: "TDMRep", signals: &[name::TDM_RESERVATION] }),
    header: Some(name::TDM_RESERVATION),
    read: Some(read),
    ..Definition::DEFAULT
};

pub(super) const UNKNOWN: Definition = Definition {
    name: "tdm.unknown",
    effects: [INDEX_ONLY, NONE, INDEX_ONLY],
    english: "tdmrep.json gave no answer",
    arabic: "لم يُجب الموقع عن طلب ملف tdmrep.json",
    written: "tdmrep.json gave no answer, or a 5xx other than 503",
    read: Some(|reader| reader.refuse_each(Source::Tdmrep, name::UNAVAILABLE)),
    ..Definition::DEFAULT
};

/// Whether the value of a `tdm-reservation` reserves.
pub fn reserves(value: &str) -> bool {
    // A proxy joins repeated headers with commas.
    value.split(',').any(|part| matches!(unquoted(part), "1" | "1.0"))
}

/// The URLs of the policies that could lift a source's reservation. Only its own can (U10).
pub fn policies(signals: &[Signal], source: Source) -> Vec<&str> {
    let values = |name: &'static str| {
        let own = signals.iter().filter(move |it| it.source == source && it.name == name);
        own.map(|signal| signal.value.as_str())
    };
    if values(name::TDM_RESERVATION).any(reserves) {
        values(name::TDM_POLICY).collect()
    } else {
        Vec::new()
    }
}

fn read(reader: &mut Reader<'_>) {
    let all_terms = reader.named(name::TDM_TERMS);
    let grants = |policy: &&str| {
        let mut terms = all_terms.clone();
        terms.any(|terms| terms.url.as_deref() == Some(policy) && terms.value == GRANTED)
    };
    let reservations = reader.named(name::TDM_RESERVATION);
    for source in SOURCES {
        let own = reservations.clone().filter(|signal| signal.source == source);
        let policies = policies(reader.signals, source);
        let is_lifted = !policies.is_empty() && policies.iter().all(grants);
        for signal in own {
            if reserves(&signal.value) && !is_lifted {
                reader.refuse(signal);
            } else if signal.value.trim() == "0" {
                reader.state(signal, Purpose::Train, true);
            }
        }
    }
}
