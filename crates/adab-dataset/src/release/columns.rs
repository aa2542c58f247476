//! The columns of a release. The shards, the card and the Croissant file all follow this one table.

use std::borrow::Cow;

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

/// A row whose provenance alone differs, as after a refresh, has not changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Content,
    Provenance,
}

type Cell<'a> = Option<Cow<'a, str>>;
type Standard = (&'static str, Part, fn(&Row) -> Cell<'_>, &'static str);

const STANDARD: [Standard; 18] = {
    use Part::{Content, Provenance};
    [
        ("id", Content, |row| some(&row.id), "The record's id, which is stable for a URL"),
        ("url", Content, |row| some(&row.line.url), "The normalised URL"),
        ("title", Content, |row| maybe(&row.reading.title), "The page's title"),
        (
            "text",
            Content,
            |row| maybe(&row.reading.text),
            "The main text; null for media, and where the site refuses training",
        ),
        ("description", Content, |row| maybe(&row.reading.description), "The page's own summary"),
        (
            "language",
            Content,
            |row| some(row.reading.language?),
            "The language of the text, as a BCP 47 tag",
        ),
        (
            "license",
            Content,
            |row| maybe(&row.reading.license.as_ref()?.spdx),
            "The SPDX identifier of the licence that the page states",
        ),
        (
            "license_url",
            Content,
            |row| maybe(&row.reading.license.as_ref()?.url),
            "The URL of that licence, also where it has no identifier",
        ),
        (
            "file",
            Content,
            |row| maybe(&row.file),
            "The path in this release of a download or of media",
        ),
        ("sha256", Content, |row| maybe(&row.line.sha256), "The SHA-256 of the body as served"),
        (
            "decision",
            Content,
            |row| owned(row.verdict.decision),
            "The verdict for training, which either keeps the content or lists the URL without it",
        ),
        ("rule", Content, |row| owned(row.verdict.rule), "The rule behind that verdict"),
        ("host", Content, |row| some(&row.line.host), "The URL's host"),
        ("content_type", Content, |row| maybe(&row.line.content_type), "The media type as served"),
        (
            "fetched_at",
            Provenance,
            |row| {
                let time = row.line.fetched_at.or(row.line.sent_at).unwrap_or(row.line.time);
                owned(format_args!("{time:.6}"))
            },
            "When the content was fetched, in RFC 3339",
        ),
        (
            "checked_at",
            Provenance,
            |row| owned(format_args!("{:.6}", row.line.time)),
            "When the site's signals were last read, in RFC 3339",
        ),
        (
            "robots_sha256",
            Provenance,
            |row| maybe(&row.line.robots_sha256),
            "The SHA-256 of the robots.txt that was in force",
        ),
        (
            "offered_by",
            Provenance,
            |row| maybe(&row.line.offered_by),
            "The page that offers a download",
        ),
    ]
};

fn some(text: &str) -> Cell<'_> {
    Some(text.into())
}

fn maybe(text: &Option<String>) -> Cell<'_> {
    text.as_deref().map(Cow::from)
}

fn owned(value: impl ToString) -> Cell<'static> {
    Some(value.to_string().into())
}

/// The columns that every release has.
pub(super) fn standard() -> Vec<Column> {
    STANDARD
        .iter()
        .map(|&(name, _, _, meaning)| {
            let kind = if name.ends_with("_at") { Type::Time } else { Type::Text };
            Column { name: name.to_owned(), kind, meaning }
        })
        .collect()
}

/// A row's value in each of them.
pub(super) fn values(row: &Row) -> impl Iterator<Item = (Part, Cell<'_>)> {
    STANDARD.iter().map(move |&(_, part, value, _)| (part, value(row)))
}
