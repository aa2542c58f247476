//! Reads the few properties that are wanted from JSON-LD, and passes over the rest without building it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Metadata, add};
use crate::words::unescape;

/// How much of a page's JSON-LD is read. Real pages have up to some hundreds of kilobytes.
const MAX_BYTES: usize = 4 << 20;
const MAX_THINGS: usize = 500;
const MAX_DEPTH: usize = 6;

/// The licence of a picture, a program or a data set is not that of the page that presents it.
const PARTS: [&str; 8] = [
    "Object",
    "Photograph",
    "Artwork",
    "Recording",
    "Dataset",
    "DataDownload",
    "SourceCode",
    "Application",
];
/// These have authors and dates that are not the page's.
const REMARKS: [&str; 4] = ["Comment", "Answer", "Person", "Organization"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Thing<'a> {
    #[serde(borrow, rename = "@type")]
    kind: Option<&'a RawValue>,
    #[serde(borrow, rename = "@id")]
    id: Option<&'a RawValue>,
    #[serde(borrow, rename = "@graph")]
    graph: Option<&'a RawValue>,
    #[serde(borrow)]
    main_entity: Option<&'a RawValue>,
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    #[serde(borrow)]
    url: Option<&'a RawValue>,
    #[serde(borrow)]
    author: Option<&'a RawValue>,
    #[serde(borrow)]
    date_published: Option<&'a RawValue>,
    #[serde(borrow)]
    date_created: Option<&'a RawValue>,
    #[serde(borrow)]
    license: Option<&'a RawValue>,
}

pub(super) fn read(scripts: &[&str], page: &mut Metadata<'_>) {
    let mut budget = MAX_BYTES;
    let mut fits =
        |script: &&&str| budget.checked_sub(script.len()).inspect(|left| budget = *left).is_some();
    let scripts: Vec<Cow<'_, str>> = scripts
        .iter()
        .filter(|script| fits(script))
        .take(MAX_THINGS)
        .map(|script| mend(script))
        .collect();
    let mut things = Vec::new();
    for script in &scripts {
        gather(script, 0, &mut things);
    }
    for thing in &things {
        let types: Vec<String> = values(thing.kind).filter_map(string).take(8).collect();
        let is =
            |names: &[&str]| types.iter().any(|kind| names.iter().any(|name| kind.ends_with(name)));
        if is(&["WebSite"]) && page.site_name.is_none() {
            page.site_name = thing.name.and_then(string);
        }
        if !is(&PARTS) {
            for license in values(thing.license) {
                let address = || {
                    object(license).and_then(|license| license.url.or(license.id)).and_then(string)
                };
                add(&mut page.licenses, &string(license).or_else(address).unwrap_or_default());
            }
        }
        if !is(&PARTS) && !is(&REMARKS) {
            if page.authors.is_empty() {
                for name in
                    values(thing.author).take(20).filter_map(|author| name_of(author, &things))
                {
                    add(&mut page.authors, &name);
                }
            }
            add(
                &mut page.dates,
                &thing.date_published.or(thing.date_created).and_then(string).unwrap_or_default(),
            );
        }
        page.types.extend(types);
    }
}

/// Sites put raw line breaks in strings, and wrap the script in comments.
fn mend(script: &str) -> Cow<'_, str> {
    let script = script
        .trim()
        .trim_start_matches("//")
        .trim_start_matches("<![CDATA[")
        .trim_start_matches("<!--");
    match memchr::memchr3(b'\n', b'\r', b'\t', script.as_bytes()) {
        Some(_) => {
            let spaced = script.bytes().map(|byte| byte.max(b' ')).collect();
            Cow::Owned(String::from_utf8(spaced).unwrap_or_default())
        }
        None => Cow::Borrowed(script),
    }
}

/// Adds the things that stand for the page: those at the top, in a graph, or named as its main entity.
fn gather<'a>(json: &'a str, depth: usize, things: &mut Vec<Thing<'a>>) {
    let mut reader = serde_json::Deserializer::from_str(json);
    if depth > MAX_DEPTH || things.len() >= MAX_THINGS {
        return;
    }
    if json.trim_start().starts_with('[') {
        for item in Vec::<&RawValue>::deserialize(&mut reader).unwrap_or_default() {
            gather(item.get(), depth + 1, things);
        }
    } else if let Ok(thing) = Thing::deserialize(&mut reader) {
        let inner = [thing.graph, thing.main_entity];
        things.push(thing);
        for value in inner.into_iter().flatten() {
            gather(value.get(), depth + 1, things);
        }
    }
}

/// JSON-LD lets any value be an array of values.
fn values(value: Option<&RawValue>) -> impl Iterator<Item = &RawValue> {
    let list = value.filter(|value| value.get().starts_with('['));
    let items: Vec<&RawValue> =
        list.and_then(|list| serde_json::from_str(list.get()).ok()).unwrap_or_default();
    items.into_iter().chain(if list.is_none() { value } else { None })
}

fn string(value: &RawValue) -> Option<String> {
    if !value.get().starts_with('"') || value.get().len() > super::MAX_VALUE_BYTES {
        return None;
    }
    Some(unescape(&serde_json::from_str::<String>(value.get()).ok()?).into_owned())
}

fn object(value: &RawValue) -> Option<Thing<'_>> {
    if value.get().starts_with('{') { serde_json::from_str(value.get()).ok() } else { None }
}

/// An author is a name, a thing with a name, or a reference to such a thing.
fn name_of(author: &RawValue, things: &[Thing<'_>]) -> Option<String> {
    let Some(author) = object(author) else { return string(author) };
    let is_named = |thing: &&Thing<'_>| {
        author.id.is_some() && thing.id.map(RawValue::get) == author.id.map(RawValue::get)
    };
    values(author.name.or_else(|| things.iter().find(is_named)?.name)).find_map(string)
}
