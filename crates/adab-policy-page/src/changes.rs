//! What differs between two versions of a policy.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One version of the policy.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Version {
    /// Its number, from 1.
    pub version: u32,
    /// The day that it was issued, in UTC.
    #[schemars(with = "String", extend("format" = "date"))]
    pub date: jiff::civil::Date,
    /// How it differs from the one before.
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Change {
    /// The path of a field in this file.
    pub setting: String,
    /// Its earlier value, or null.
    pub from: Value,
    /// Its new value, or null.
    pub to: Value,
}

pub(super) fn between(before: &Value, after: &Value) -> Vec<Change> {
    let [before, after] = [before, after].map(|terms| {
        let mut settings = BTreeMap::new();
        flatten(String::new(), terms, &mut settings);
        settings
    });
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let change = |name: &String| {
        let [from, to] =
            [&before, &after].map(|terms| terms.get(name).map_or(Value::Null, |&it| it.clone()));
        // Formatters write 3.0 as 3.
        let is_nothing =
            |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        let is_same = from == to
            || (is_nothing(&from) && is_nothing(&to))
            || from.as_f64().is_some_and(|from| Some(from) == to.as_f64());
        (!is_same).then(|| Change { setting: name.clone(), from, to })
    };
    names.into_iter().filter_map(change).collect()
}

/// Rules and opt-outs go by their names, so that a new one does not seem to change all after it.
fn flatten<'a>(path: String, value: &'a Value, settings: &mut BTreeMap<String, &'a Value>) {
    let name_of = |item: &'a Value| item.get("rule").or(item.get("goal"))?.as_str();
    let parts: Vec<(&str, &Value)> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.as_str(), field)).collect()
        }
        Value::Array(items) => {
            items.iter().filter_map(|item| Some((name_of(item)?, item))).collect()
        }
        _ => Vec::new(),
    };
    for &(name, part) in &parts {
        flatten(
            if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") },
            part,
            settings,
        );
    }
    if parts.is_empty() {
        settings.insert(path, value);
    }
}
