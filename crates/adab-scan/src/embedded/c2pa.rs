//! C2PA's training and data mining assertion. A refusal needs no signature, so none is checked.

use std::io::{self, Read, Seek};
use std::sync::LazyLock;

use ciborium::Value;
use memchr::memmem;
use regex::bytes::Regex;

use super::search::{each_match, read_at};
use super::{EmbeddedKey, Findings};

/// An assertion is a few hundred bytes.
const MAX_ASSERTION_BYTES: usize = 16 << 10;
const USES: [&str; 4] = ["data_mining", "ai_training", "ai_generative_training", "ai_inference"];

/// Reads every assertion that stands whole in a file, those of its ingredients too.
pub(super) fn find_assertions(
    file: &mut (impl Read + Seek),
    found: &mut Findings,
) -> io::Result<()> {
    // A JUMBF description box has a 16-byte type, a byte of flags, and then its label.
    static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| {
        let assertion = r".{17}(?:cawg|c2pa)\.training-mining(?:__\d{1,4})?\x00";
        Regex::new(&format!(r"(?s-u)jumd(?:c2cm\x00\x11\x00\x10|{assertion})")).expect("valid")
    });
    each_match(file, &DESCRIPTION, |file, hit| {
        if hit.text.starts_with(b"jumdc2cm") {
            found.add(EmbeddedKey::Unreadable, "compressed C2PA manifest");
            return Ok(());
        }
        if found.allowance == 0 {
            found.past(crate::Limit::MetadataSize);
            return Ok(());
        }
        let after = read_at(file, hit.offset + hit.text.len() as u64, MAX_ASSERTION_BYTES)?;
        found.spend(MAX_ASSERTION_BYTES as u64);
        // A salt may lie between the label and the box with the content.
        let content = memmem::find(&after, b"cbor").map(|at| &after[at + 4..]);
        match content.and_then(|cbor| ciborium::from_reader(cbor).ok()) {
            Some(assertion) => read_entries(&assertion, found),
            None => found.add(EmbeddedKey::Unreadable, "damaged C2PA assertion"),
        }
        Ok(())
    })
}

fn read_entries(assertion: &Value, found: &mut Findings) {
    let entries = field(assertion, "entries").unwrap_or(assertion);
    for (key, entry) in entries.as_map().into_iter().flatten() {
        let name = key.as_text().and_then(|key| key.split_once('.')).map(|(_prefix, name)| name);
        let Some(name) = name.filter(|name| USES.contains(name)) else { continue };
        let answer = field(entry, "use").and_then(Value::as_text).unwrap_or_default();
        if matches!(answer, "allowed" | "notAllowed" | "constrained") {
            found.add(EmbeddedKey::TrainingMining, &format!("{name}={answer}"));
        } else {
            found.add(EmbeddedKey::Unreadable, "damaged C2PA assertion");
        }
    }
}

fn field<'a>(map: &'a Value, name: &str) -> Option<&'a Value> {
    map.as_map()?.iter().find(|(key, _)| key.as_text() == Some(name)).map(|(_, value)| value)
}
