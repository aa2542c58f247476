//! One record's row.

use adab_extract::License;
use adab_folder::{Line, Record};
use adab_policy::{Decision, Rule, Verdict, record_id};
use adab_refine::Personal;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

/// The values of a row, which `columns.rs` describes, before its annotations are joined.
#[derive(Serialize, Deserialize)]
pub(super) struct Row {
    pub(super) id: String,
    pub(super) url: Url,
    pub(super) host: String,
    pub(super) decision: Decision,
    pub(super) rule: Rule,
    pub(super) content: Content,
    pub(super) sha256: Option<String>,
    pub(super) content_type: Option<String>,
    pub(super) fetched_at: Timestamp,
    pub(super) checked_at: Timestamp,
    pub(super) robots_sha256: Option<String>,
    pub(super) offered_by: Option<String>,
    pub(super) source_file: Option<String>,
}

/// What a row takes from its record's content. Unless the verdict is `fetch`, that is only a title.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Content {
    pub(super) title: Option<String>,
    pub(super) text: Option<String>,
    pub(super) description: Option<String>,
    pub(super) author: Option<String>,
    pub(super) published: Option<String>,
    pub(super) canonical_url: Option<String>,
    pub(super) page_type: Option<String>,
    pub(super) words: Option<u64>,
    pub(super) truncated: Option<bool>,
    pub(super) no_text: Option<String>,
    pub(super) language: Option<String>,
    pub(super) language_score: Option<f64>,
    pub(super) license: Option<String>,
    pub(super) license_url: Option<String>,
    pub(super) license_source: Option<String>,
    /// The path of its copy in the release.
    pub(super) file: Option<String>,
    /// What was masked in it.
    pub(super) masked: Vec<Personal>,
}

impl Row {
    pub(super) fn new(record: Record, verdict: Verdict, content: Content) -> Self {
        let Line {
            host,
            sha256,
            content_type,
            robots_sha256,
            offered_by,
            source_file,
            fetched_at,
            sent_at,
            time,
            ..
        } = record.entry.line;
        Self {
            id: record_id(record.url.as_str()),
            url: record.url,
            host,
            decision: verdict.decision,
            rule: verdict.rule,
            content,
            sha256,
            content_type,
            fetched_at: fetched_at.or(sent_at).unwrap_or(time),
            checked_at: record.checked_at,
            robots_sha256,
            offered_by,
            source_file,
        }
    }
}

impl Content {
    pub(super) fn set_license(&mut self, license: &License, source: &str) {
        self.license.clone_from(&license.spdx);
        self.license_url.clone_from(&license.url);
        self.license_source = Some(source.to_owned());
    }

    /// All that a site wrote.
    pub(super) fn prose(&self) -> impl Iterator<Item = &str> {
        let texts = [&self.title, &self.text, &self.description, &self.author];
        texts.into_iter().flatten().map(String::as_str)
    }

    /// Masks personal data in all that a site wrote.
    pub(super) fn mask(&mut self) {
        let texts = [&mut self.title, &mut self.text, &mut self.description, &mut self.author];
        for text in texts.into_iter().flatten() {
            let masked = adab_refine::mask(text);
            if !masked.found.is_empty() {
                self.masked.extend(masked.found);
                *text = masked.text.into_owned();
            }
        }
    }
}
