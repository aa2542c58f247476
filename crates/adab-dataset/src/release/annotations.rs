//! The operator's own columns, joined by URL or id. They are held in memory.

use std::path::PathBuf;

use adab_policy::{duplicate_key, parse_url, record_id};
use foldhash::HashMap;
use icu_normalizer::ComposingNormalizerBorrowed;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::columns::{self, Column, Type};
use super::key;
use crate::Error;

/// More than this is no table of annotations, but a JSON file with data in its keys.
const MOST_COLUMNS: usize = 1000;

#[derive(Default)]
pub(super) struct Annotations {
    columns: Vec<Column>,
    /// The values of each annotated page, with the index of their column.
    pages: Vec<Vec<(usize, Value)>>,
    /// Indexes into `pages`, by record id or by the id of a URL's duplicate key.
    keys: HashMap<[u8; 16], usize>,
}

impl Annotations {
    /// Reads the tables. A bad line is an error, since a dataset would silently lack its labels.
    pub(super) fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut annotations = Self::default();
        let mut names = Vec::new();
        for path in paths {
            for row in adab_table::read_rows(path).map_err(Error::input)? {
                let row = row.map_err(Error::input)?;
                let line = row.line;
                annotations.add(row, &mut names).map_err(|cause| {
                    Error::Input(format!("{}, line {line}: {cause}", path.display()))
                })?;
            }
        }
        annotations.settle_columns(names);
        Ok(annotations)
    }

    fn add(&mut self, row: adab_table::Row, names: &mut Vec<String>) -> Result<(), String> {
        let key = match (&row.url, &row.id) {
            (Some(url), _) => url_key(&parse_url(url).map_err(|error| error.to_string())?),
            (None, id) => id.as_deref().filter(|id| id.len() == 32).and_then(key),
        };
        let key = key.ok_or("a record id is 32 hexadecimal digits")?;
        let page = *self.keys.entry(key).or_insert_with(|| {
            self.pages.push(Vec::with_capacity(row.fields.len()));
            self.pages.len() - 1
        });
        let values = &mut self.pages[page];
        for (name, value) in row.fields {
            let column = names.iter().position(|known| *known == name).unwrap_or(names.len());
            if column == MOST_COLUMNS {
                return Err(format!("there are more than {MOST_COLUMNS} annotation columns"));
            }
            match values.iter().find(|(held, _)| *held == column) {
                _ if value.is_null() => {}
                Some((_, held)) if *held != value => {
                    return Err(format!("an earlier row gives this page another {name:?}"));
                }
                Some(_) => {}
                None => values.push((column, value)),
            }
            names.extend((column == names.len()).then_some(name));
        }
        Ok(())
    }

    /// Gives each column a name that no other has in any letter case, and the narrowest type that holds its values.
    fn settle_columns(&mut self, names: Vec<String>) {
        let mut types = vec![None; names.len()];
        for (column, value) in self.pages.iter().flatten() {
            let held = &mut types[*column];
            *held = Some(match (*held, type_of(value)) {
                (None, kind) => kind,
                (Some(held), kind) if held == kind => kind,
                (Some(Type::Integer | Type::Float), Type::Integer | Type::Float) => Type::Float,
                _ => Type::Text,
            });
        }
        let mut taken: Vec<String> = columns::standard_names().map(str::to_owned).collect();
        for (mut name, kind) in names.into_iter().zip(types) {
            while name.is_empty() || taken.contains(&name.to_lowercase()) {
                name.insert_str(0, "annotation_");
            }
            taken.push(name.to_lowercase());
            let kind = kind.unwrap_or(Type::Text);
            self.columns.push(Column { name, kind, meaning: "An annotation by the publisher" });
        }
    }

    pub(super) fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// How many pages the tables describe.
    pub(super) fn len(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn describe(&self, url: &Url) -> bool {
        !self.pages_of(url).is_empty()
    }

    /// A URL's value in each column, and the annotated pages that gave them.
    pub(super) fn of(&self, url: &Url) -> (Vec<Value>, Vec<usize>) {
        let (mut values, pages) = (vec![Value::Null; self.columns.len()], self.pages_of(url));
        for (column, value) in pages.iter().flat_map(|&page| &self.pages[page]) {
            values[*column] = match self.columns[*column].kind {
                Type::Text if !value.is_string() => value.to_string().into(),
                Type::Float => value.as_f64().into(),
                _ => value.clone(),
            };
        }
        (values, pages)
    }

    fn pages_of(&self, url: &Url) -> Vec<usize> {
        if self.keys.is_empty() {
            return Vec::new();
        }
        let keys = [url_key(url), key(&record_id(url.as_str()))];
        keys.iter().flatten().filter_map(|key| self.keys.get(key).copied()).collect()
    }
}

/// Systems differ in whether they write a letter and its accent or hamza as one character or as two.
fn url_key(url: &Url) -> Option<[u8; 16]> {
    let plain = duplicate_key(url);
    let Ok(decoded) = percent_decode_str(&plain).decode_utf8() else {
        return key(&record_id(&plain));
    };
    key(&record_id(&ComposingNormalizerBorrowed::new_nfkc().normalize(&decoded)))
}

fn type_of(value: &Value) -> Type {
    match value {
        Value::Bool(_) => Type::Boolean,
        Value::Number(number) if number.is_i64() => Type::Integer,
        Value::Number(number) if number.is_f64() => Type::Float,
        _ => Type::Text,
    }
}
