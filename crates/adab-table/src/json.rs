//! Takes fields out of JSON records, without building the rest.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::column::Column;
use crate::error::Cause;
use crate::value::trim;

const MAX_COLUMN_DEPTH: usize = 3;

/// An object's fields in their order, with the values left unparsed.
struct Fields<'a>(Vec<(Name<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::with_capacity(8)))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a string")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Cause> {
    serde_json::from_str(text).map_err(|error| {
        // Its own line number counts from the record, and would mislead.
        let message = error.to_string();
        Cause::Json(format!(
            "{:.200}",
            message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what)
        ))
    })
}

/// Reads a record, allowing for the comma that a line cut from an array ends in, and for Python's `NaN`.
pub(crate) fn read<T>(raw: &str, reader: impl Fn(&str) -> Result<T, Cause>) -> Result<T, Cause> {
    let record = trim(raw).trim_end_matches(',');
    reader(record).or_else(|_| reader(&with_nulls(record)))
}

/// The record with null for each `NaN` and `Infinity` outside its strings.
fn with_nulls(record: &str) -> String {
    let mut mended = String::with_capacity(record.len());
    let mut in_string = false;
    for piece in record.split_inclusive('"') {
        if in_string {
            mended.push_str(piece);
        } else {
            mended.push_str(
                &piece
                    .replace("-Infinity", "null")
                    .replace("Infinity", "null")
                    .replace("NaN", "null"),
            );
        }
        let backslashes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        in_string ^= backslashes % 2 == 0;
    }
    mended
}

/// The string or number at `path`. A record that is a bare string is its own value.
pub(crate) fn text_at<'a>(record: &'a str, path: &[String]) -> Result<Option<Cow<'a, str>>, Cause> {
    if record.starts_with('"') {
        return Ok(Some(parse::<Name<'_>>(record)?.0));
    }
    let Fields(fields) = parse(record)?;
    let Some((name, rest)) = path.split_first() else { return Ok(None) };
    let exact = fields.iter().find(|(key, _)| key.0 == **name);
    let field =
        exact.or_else(|| fields.iter().find(|(key, _)| trim(&key.0).eq_ignore_ascii_case(name)));
    let value = field.map_or("null", |(_, value)| value.get());
    match (value.as_bytes()[0], rest) {
        (b'{', [_, ..]) | (b'"', []) => text_at(value, rest),
        (b'0'..=b'9' | b'-', []) => Ok(Some(value.into())),
        _ => Ok(None),
    }
}

/// A record's fields, in their order. A bare string has none.
pub(crate) fn fields(record: &str) -> Result<Vec<(String, Value)>, Cause> {
    if record.starts_with('"') {
        return Ok(Vec::new());
    }
    let Fields(fields) = parse(record)?;
    fields
        .into_iter()
        .map(|(name, value)| Ok((trim(&name.0).into(), parse(value.get())?)))
        .collect()
}

/// The columns that these records have between them, nested ones included.
pub(crate) fn columns<'a>(records: impl Iterator<Item = &'a str>) -> Vec<Column> {
    let (mut columns, mut positions) = (Vec::new(), HashMap::new());
    let mut add = |path: Vec<String>, value: &Value| {
        let at = *positions.entry(path.join(".").to_ascii_lowercase()).or_insert(columns.len());
        if at == columns.len() {
            columns.push(Column { path, sample: Vec::new() });
        }
        columns[at]
            .sample
            .extend(value.as_str().filter(|text| !text.is_empty()).map(str::to_owned));
    };
    for record in records {
        if let Ok(text) = read(record, |record| parse::<String>(record)) {
            add(vec!["url".into()], &text.into());
        }
        for (name, value) in read(record, fields).unwrap_or_default() {
            leaves(vec![name], &value, &mut add);
        }
    }
    columns
}

fn leaves(path: Vec<String>, value: &Value, add: &mut impl FnMut(Vec<String>, &Value)) {
    match value {
        Value::Object(fields) if path.len() < MAX_COLUMN_DEPTH => {
            for (name, value) in fields {
                leaves([&path[..], std::slice::from_ref(name)].concat(), value, add);
            }
        }
        _ => add(path, value),
    }
}

/// A line of a list without its quotes, which may be JSON's or CSV's.
pub(crate) fn unquote(line: &str) -> Cow<'_, str> {
    match line.trim_end_matches(',').strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) => parse::<Name<'_>>(line)
            .map_or_else(|_| inside.replace("\"\"", "\"").into(), |name| name.0),
        None => line.into(),
    }
}
