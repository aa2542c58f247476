//! `/.well-known/tdmrep.json` as sites write it. An evident reservation reserves, in whatever shape it comes (U5).

use std::borrow::Cow;

use adab_scan::MAX_JSON_DEPTH;
use adab_signals::tdm::reserves;
use adab_signals::{is_quote, unquoted};
use serde_json::{Map, Value};

/// What the file says of one location.
pub(super) struct Entry {
    /// `None` stands for the whole origin.
    pub location: Option<String>,
    pub reservation: String,
    pub policy: Option<String>,
}

pub(super) enum Content {
    /// In the order in which they are tried.
    Entries(Vec<Entry>),
    TooDeep,
    /// Something else was served, such as an error object or a page.
    NotTheFile,
}

pub(super) fn read(bytes: &[u8]) -> Content {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if !text.trim_start().starts_with(['[', '{']) {
        return Content::NotTheFile;
    }
    let Some(json) = without_trailing_commas(&text) else { return Content::TooDeep };
    let mut entries = Vec::new();
    match serde_json::from_str::<Value>(&json) {
        Ok(root) => {
            collect(&root, &[], false, &mut entries);
            let lists_locations = root
                .as_array()
                .is_some_and(|list| list.iter().all(|entry| entry.get("location").is_some()));
            if entries.is_empty() && !lists_locations {
                return Content::NotTheFile;
            }
        }
        // Its locations cannot be told, so its reservation covers them all.
        Err(_) if evidently_reserves(&text) => {
            entries.push(Entry { location: None, reservation: "1".into(), policy: None });
        }
        Err(_) => return Content::NotTheFile,
    }
    // The first match wins, and an entry for the whole origin must not hide a reservation.
    entries.sort_by_key(|entry| match entry.location {
        None if reserves(&entry.reservation) => 0,
        Some(_) => 1,
        None => 2,
    });
    Content::Entries(entries)
}

/// Finds the entries at any depth. An object's locations hold for the objects inside it.
fn collect(value: &Value, locations: &[&str], is_under_tdm: bool, entries: &mut Vec<Entry>) {
    let object = match value {
        Value::Object(object) => object,
        Value::Array(items) => {
            return items.iter().for_each(|item| collect(item, locations, is_under_tdm, entries));
        }
        _ => return,
    };
    let own = field(object, &["location", "locations"]).map_or(&[][..], super::tdm::each);
    let own: Vec<&str> = own.iter().filter_map(Value::as_str).collect();
    let locations = if own.is_empty() { locations } else { &own };
    let tdm_field = |name: &str| {
        let short = if is_under_tdm { field(object, &[name]) } else { None };
        field(object, &[&format!("tdm{name}")]).or(short)
    };
    if let Some(reservation) = tdm_field("reservation").and_then(as_reservation) {
        let policy = tdm_field("policy").and_then(Value::as_str);
        let entry = |location: Option<&&str>| Entry {
            location: location.map(|&it| it.to_owned()),
            reservation: reservation.clone(),
            policy: policy.map(str::to_owned),
        };
        // Nesting must not multiply a long list of locations.
        if locations.is_empty() || (own.is_empty() && locations.len() > 16) {
            entries.push(entry(None));
        } else {
            entries.extend(locations.iter().map(Some).map(entry));
        }
    }
    for (key, inner) in object {
        let as_location = [key.as_str()];
        let locations = if key.starts_with(['/', '*']) { &as_location } else { locations };
        collect(inner, locations, matches!(&*letters(key), "tdm" | "tdmrep"), entries);
    }
}

fn field<'a>(object: &'a Map<String, Value>, names: &[&str]) -> Option<&'a Value> {
    object.iter().find(|(key, _)| names.contains(&&*letters(key))).map(|(_, value)| value)
}

/// A key in lower case and without punctuation, so that `tdm_reservation` and `tdmReservation` are one.
fn letters(key: &str) -> String {
    key.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect()
}

fn as_reservation(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        Value::Null | Value::Array(_) | Value::Object(_) => return None,
    };
    let means_yes = ["true", "yes"].iter().any(|word| word.eq_ignore_ascii_case(unquoted(&text)));
    Some(if means_yes { "1".to_owned() } else { text })
}

/// Whether text that is not JSON, for its comments or its quotes, still says that mining is reserved.
fn evidently_reserves(text: &str) -> bool {
    let is_noise = |c: char| c.is_whitespace() || is_quote(c) || matches!(c, '-' | '_');
    let squashed = text.replace(is_noise, "").to_ascii_lowercase();
    ["tdmreservation:1", "tdmreservation:true"].iter().any(|claim| squashed.contains(claim))
}

/// The text without the commas before a closing bracket. `None` if it is nested too deeply.
fn without_trailing_commas(text: &str) -> Option<Cow<'_, str>> {
    let mut mended = Cow::Borrowed(text);
    let (mut in_string, mut is_escaped) = (false, false);
    let mut depth = 0_usize;
    let mut last_comma = None;
    for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()) {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'"' => in_string = !in_string,
            b'\\' => is_escaped = in_string,
            _ if in_string => {}
            b'[' | b'{' => depth += 1,
            b']' | b'}' => {
                depth = depth.saturating_sub(1);
                if let Some(comma) = last_comma {
                    mended.to_mut().replace_range(comma..=comma, " ");
                }
            }
            _ => {}
        }
        if depth >= MAX_JSON_DEPTH {
            return None;
        }
        last_comma = (byte == b',' && !in_string).then_some(at);
    }
    Some(mended)
}
