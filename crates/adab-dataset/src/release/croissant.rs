//! Croissant 1.1 metadata.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::columns::{Column, Type};
use super::filter::NONE;
use super::shards::DATA;
use super::{DataFormat, Manifest, card};

pub(super) const FILE: &str = "croissant.json";

const UNSAFE_IN_ID: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_');

/// The terms that the standard context takes from the Croissant vocabulary.
const TERMS: &str = "arrayShape citeAs column containedIn equivalentProperty extract field fileObject \
    fileProperty fileSet format includes isArray isLiveDataset jsonPath key md5 parentField path recordSet \
    references regex repeated replace samplingRate separator source subField transform";

pub(super) fn write(manifest: &Manifest, columns: &[Column]) -> String {
    let dataset = json!({
        "@context": context(),
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.1",
        "name": manifest.name,
        "description": manifest.description,
        "version": manifest.version,
        "datePublished": manifest.date.strftime("%F").to_string(),
        "creator": {"@type": "sc:Organization", "name": manifest.creator},
        "url": manifest.url,
        "citeAs": format!("{}. {}, version {}.", manifest.creator, manifest.name, manifest.version),
        "license": licenses(manifest),
        "usageInfo": card::TERMS,
        "inLanguage": manifest.totals.languages.keys().filter(|tag| *tag != NONE).collect::<Vec<_>>(),
        "distribution": distribution(manifest),
        "recordSet": [{
            "@type": "cr:RecordSet",
            "@id": "pages",
            "name": "pages",
            "key": {"@id": "pages/id"},
            "field": columns.iter().map(field).collect::<Vec<_>>(),
        }],
    });
    format!("{dataset:#}\n")
}

fn context() -> Value {
    let mut context = json!({
        "@language": "en",
        "@vocab": "https://schema.org/",
        "sc": "https://schema.org/",
        "cr": "http://mlcommons.org/croissant/",
        "rai": "http://mlcommons.org/croissant/RAI/",
        "dct": "http://purl.org/dc/terms/",
        "conformsTo": "dct:conformsTo",
        "data": {"@id": "cr:data", "@type": "@json"},
        "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
        "examples": {"@id": "cr:examples", "@type": "@json"},
        "name": {"@container": "@language"},
        "description": {"@container": "@language"},
    });
    for term in TERMS.split_whitespace() {
        context[term] = format!("cr:{term}").into();
    }
    context
}

/// The licences of the rows. No one licence covers the dataset.
fn licenses(manifest: &Manifest) -> Vec<String> {
    let license = |name: &String| match &**name {
        NONE => "unknown".to_owned(),
        "other" => name.clone(),
        spdx => format!("https://spdx.org/licenses/{spdx}.html"),
    };
    let licenses: Vec<String> = manifest.totals.licenses.keys().map(license).collect();
    if licenses.is_empty() { vec!["unknown".to_owned()] } else { licenses }
}

fn distribution(manifest: &Manifest) -> Vec<Value> {
    let media_type = match manifest.data_format {
        DataFormat::Parquet => "application/x-parquet",
        DataFormat::Jsonl => "application/jsonlines",
    };
    let shards = manifest.files.iter().filter(|file| file.path.starts_with(DATA)).map(|file| {
        json!({
            "@type": "cr:FileObject",
            "@id": file.path,
            "name": file.path,
            "contentUrl": file.path,
            "contentSize": format!("{} B", file.bytes),
            "encodingFormat": media_type,
            "sha256": file.sha256,
        })
    });
    let all = json!({
        "@type": "cr:FileSet",
        "@id": "shards",
        "name": "shards",
        "encodingFormat": media_type,
        "includes": manifest.data_format.pattern(),
    });
    shards.chain([all]).collect()
}

fn field(column: &Column) -> Value {
    let id = format!("pages/{}", utf8_percent_encode(&column.name, UNSAFE_IN_ID));
    json!({
            "@type": "cr:Field",
            "@id": id,
            "name": id,
            "description": column.meaning,
            "dataType": match column.kind {
                Type::Text => "sc:Text",
    Type::Time => "sc:DateTime",
                Type::Boolean => "sc:Boolean",
                Type::Integer => "sc:Integer",
                Type::Float => "sc:Float",
            },
            "source": {"fileSet": {"@id": "shards"}, "extract": {"column": column.name}},
        })
}
