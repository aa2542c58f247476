//! The columns of a release. The shards, the card and the Croissant file all follow this one table.

use std::mem::take;

use serde_json::Value;

use super::annotations::Annotations;
use super::row::Row;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Text,
    /// Text in RFC 3339, which every reader of both formats can take.
    Time,
    Boolean,
    Integer,
    Float,
}

impl Type {
    /// Its name in Arrow and in `datasets`.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Text | Self::Time => "string",
            Self::Boolean => "bool",
            Self::Integer => "int64",
            Self::Float => "float64",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub(super) name: String,
    pub(super) kind: Type,
    pub(super) meaning: &'static str,
}

/// A column's name, type and meaning, and how its value is taken out of a row.
type Standard = (&'static str, Type, &'static str, fn(&mut Row) -> Value);

#[rustfmt::skip]
const STANDARD: [Standard; 28] = {
    use Type::{Boolean, Float, Integer, Text, Time};
    [
        ("id", Text, "The record's id, which is stable for a URL",
            |row| take(&mut row.id).into()),
        ("url", Text, "The normalised URL",
            |row| row.url.as_str().into()),
        ("title", Text, "The page's title, without the site's name",
            |row| row.content.title.take().into()),
        ("text", Text, "The main text; null for media, and where the site refuses training",
            |row| row.content.text.take().into()),
        ("description", Text, "The page's own summary",
            |row| row.content.description.take().into()),
        ("author", Text, "Who the page says wrote it",
            |row| row.content.author.take().into()),
        ("published", Text, "The day on which the page says it was published, as 2024-05-31",
            |row| row.content.published.take().into()),
        ("canonical_url", Text, "The URL that the page names as its canonical one",
            |row| row.content.canonical_url.take().into()),
        ("page_type", Text, "What kind of web page it is, such as article, documentation or forum",
            |row| row.content.page_type.take().into()),
        ("words", Integer, "The words of the text; in scripts without spaces, its letters",
            |row| row.content.words.into()),
        ("truncated", Boolean, "Whether the text is cut short, because the page was too large to read or its archive cut it",
            |row| row.content.truncated.into()),
        ("no_text", Text, "Why a document has no text, such as that it is a scan",
            |row| row.content.no_text.take().into()),
        ("language", Text, "The language of the text, as a BCP 47 tag",
            |row| row.content.language.take().into()),
        ("language_score", Float, "The share of the text that is in that language",
            |row| row.content.language_score.into()),
        ("license", Text, "The SPDX identifier of the page's licence",
            |row| row.content.license.take().into()),
        ("license_url", Text, "The URL of that licence, also where it has no identifier",
            |row| row.content.license_url.take().into()),
        ("license_source", Text, "Where it is stated: metadata, rel_license, notice, header, or operator for a declared one",
            |row| row.content.license_source.take().into()),
        ("file", Text, "The path in this release of a download or of media",
            |row| row.content.file.take().into()),
        ("sha256", Text, "The SHA-256 of the body as served",
            |row| row.sha256.take().into()),
        ("decision", Text, "The verdict for training, which either keeps the content or lists the URL without it",
            |row| row.decision.to_string().into()),
        ("rule", Text, "The rule behind that verdict",
            |row| row.rule.to_string().into()),
        ("host", Text, "The URL's host",
            |row| take(&mut row.host).into()),
        ("content_type", Text, "The media type as served",
            |row| row.content_type.take().into()),
        ("fetched_at", Time, "When the content was fetched, in RFC 3339",
            |row| format!("{:.6}", row.fetched_at).into()),
        ("checked_at", Time, "When the site's signals were last read, in RFC 3339",
            |row| format!("{:.6}", row.checked_at).into()),
        ("robots_sha256", Text, "The SHA-256 of the robots.txt that was in force",
            |row| row.robots_sha256.take().into()),
        ("offered_by", Text, "The page that offers a download",
            |row| row.offered_by.take().into()),
        ("source_file", Text, "The archive that a rechecked page was found in",
            |row| row.source_file.take().into()),
    ]
};

/// The names of the columns that every release has.
pub(super) fn standard_names() -> impl Iterator<Item = &'static str> {
    STANDARD.iter().map(|&(name, ..)| name)
}

/// Those columns, and then the annotations'.
pub(super) fn with(annotations: &Annotations) -> Vec<Column> {
    let standard = STANDARD.iter().map(|&(name, kind, meaning, _)| Column {
        name: name.to_owned(),
        kind,
        meaning,
    });
    standard.chain(annotations.columns().iter().cloned()).collect()
}

/// A row's value in each of the standard columns.
pub(super) fn values(mut row: Row) -> Vec<Value> {
    STANDARD.iter().map(|(.., value)| value(&mut row)).collect()
}
