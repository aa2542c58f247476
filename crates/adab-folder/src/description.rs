//! What the log says of a page or file that is kept.

use adab_policy::record_id;
use adab_policy::signals::content_type;
use adab_scan::Page;
use http::HeaderMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Line, Outcome};

/// The fields of a [`Line`] that describe its content. They hold for as long as the content is unchanged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    /// See [`Line::sha256`].
    pub sha256: Option<String>,
    /// See [`Line::title`].
    pub title: Option<String>,
    /// See [`Line::content_type`].
    pub content_type: Option<String>,
    /// See [`Line::guessed_encoding`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed_encoding: Option<String>,
}

impl Description {
    /// Describes a response by its body's hash, its headers and, if it is HTML, its scan.
    pub fn of(sha256: String, headers: &HeaderMap, page: Option<&Page>) -> Self {
        let guessed = page.filter(|page| page.encoding_guessed);
        Self {
            sha256: Some(sha256),
            title: page.and_then(|page| page.title.clone()),
            content_type: content_type(headers).map(str::to_owned),
            guessed_encoding: guessed.map(|page| page.encoding.name().to_owned()),
        }
    }
}

impl Line {
    /// Makes it the line of a record that has just arrived. Its outcome is `indexed` until the content is stored.
    pub fn keep(&mut self, description: Description) {
        self.keep_unchanged(description, None);
        self.outcome = Outcome::Indexed;
    }

    /// Makes it the line of a record whose content was fetched earlier.
    pub fn keep_unchanged(&mut self, description: Description, fetched_at: Option<Timestamp>) {
        self.id = Some(record_id(&self.url));
        self.sha256 = description.sha256;
        self.title = description.title;
        self.content_type = description.content_type;
        self.guessed_encoding = description.guessed_encoding;
        self.fetched_at = fetched_at;
    }

    /// What it says of its content.
    pub fn description(&self) -> Description {
        Description {
            sha256: self.sha256.clone(),
            title: self.title.clone(),
            content_type: self.content_type.clone(),
            guessed_encoding: self.guessed_encoding.clone(),
        }
    }
}
