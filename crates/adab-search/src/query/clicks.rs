//! Aggregate clicks, from a file that the operator supplies.

use std::path::Path;

use adab_policy::parse_url;
use adab_table::{Row, count, read_rows};
use foldhash::HashMap;
use serde_json::Value;

use crate::attributes::{key_of, key_of_id};

/// The names of the column of counts, the likeliest first.
const COLUMNS: [&str; 6] =
    ["clicks", "click count", "total clicks", "url clicks", "النقرات", "count"];

/// How often searchers have chosen each page.
#[derive(Clone, Debug, Default)]
pub struct Clicks {
    counts: HashMap<u64, u64>,
    most: u64,
}

impl Clicks {
    /// Reads a table with a `clicks` column and a URL or `id` column. Rows for one page add up.
    ///
    /// The error names the file, the line and the cause.
    pub fn read(path: &Path) -> Result<Self, String> {
        let mut clicks = Self::default();
        for row in read_rows(path).map_err(|error| error.to_string())? {
            let row = row.map_err(|error| error.to_string())?;
            let (key, count) = entry(&row)
                .map_err(|cause| format!("{}, line {}: {cause}", path.display(), row.line))?;
            let total = clicks.counts.entry(key).or_default();
            *total = total.saturating_add(count);
            clicks.most = clicks.most.max(*total);
        }
        Ok(clicks)
    }

    /// From 0 to 1, on a logarithmic scale.
    pub(super) fn strength(&self, key: u64) -> f32 {
        let level = |count: u64| (count as f32).ln_1p();
        self.counts.get(&key).map_or(0.0, |&count| level(count) / level(self.most.max(1)))
    }
}

fn entry(row: &Row) -> Result<(u64, u64), String> {
    let key = match &row.url {
        Some(url) => key_of(parse_url(url).map_err(|error| error.to_string())?.as_str()),
        None => row.id.as_deref().and_then(key_of_id).ok_or("its id is not a record's id")?,
    };
    match COLUMNS.iter().find_map(|name| row.get(name)) {
        None => Err("there is no column named clicks".to_owned()),
        Some(Value::Null) => Ok((key, 0)),
        Some(value) => Ok((key, count(value).ok_or(format!("{value} is not a number of clicks"))?)),
    }
}
