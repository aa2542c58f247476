//! What is kept of a refused page's text: enough to recognise it, and too little to rebuild it.

use adab_extract::{Extract, Options, Source, WantedLinks};
use adab_policy::fingerprint;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use url::Url;

use super::role::{Role, original_of};
use super::words::{STRIDE, hash_of, word_hashes};
use crate::page_key;

/// The hashes of a text's words, thirteen at a time, starting at every eighth. They take a byte a word.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprints {
    /// In the text's order. There are none where the crawl [did not take them](Fingerprints::omitted).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub(super) windows: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    original: Option<i64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_lost: bool,
}

impl Fingerprints {
    /// Those of plain text or Markdown, or `None` if it is too short to be told from other text.
    pub fn of_text(text: &str) -> Option<Self> {
        let words = word_hashes(text);
        let mut all = words.array_windows();
        let last = all.next_back()?;
        let windows = all.step_by(STRIDE).chain([last]).map(hash_of).collect();
        Some(Self { windows, ..Self::default() })
    }

    /// Whether a response may have text of its own, as far as its URL and its start tell.
    pub fn may_be_in(source: &Source<'_>, url: &Url) -> bool {
        source.may_have_text() && Role::of_url(url) == Role::Original
    }

    /// Those of a page's or a document's main text, or `None` if it has none of its own.
    pub fn of_source(source: &Source<'_>, url: &Url) -> Option<Self> {
        if !Self::may_be_in(source, url) {
            return None;
        }
        let options = Options { links: WantedLinks::OfHeadings, ..Options::default() };
        Self::of_page(&source.read_with(&options)?, url)
    }

    /// Those of a page's main text, or `None` if the page only shows the text of others.
    pub fn of_page(page: &Extract, url: &Url) -> Option<Self> {
        if Role::of(page, url) != Role::Original {
            return None;
        }
        let original = original_of(page, url).map(|original| fingerprint(&page_key(&original)));
        Some(Self { original, ..Self::of_text(&page.text)? })
    }

    /// The hash of the [key](page_key) of the page that this one may be a view of. If that page is allowed, the
    /// text is its own.
    pub fn original(&self) -> Option<i64> {
        self.original
    }

    /// The mark of a page whose fingerprints were not taken, because its site seemed to refuse everything.
    pub fn omitted() -> Self {
        Self::default()
    }

    /// The mark of a page that has none and that this folder cannot ask for again, such as one that was taken down.
    pub fn lost() -> Self {
        Self { is_lost: true, ..Self::default() }
    }

    /// Whether this is either mark.
    pub fn is_omitted(&self) -> bool {
        self.windows.is_empty()
    }

    /// Whether it is the second.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }
}

fn to_base64<S: Serializer>(windows: &[u64], out: S) -> Result<S::Ok, S::Error> {
    let bytes: Vec<u8> = windows.iter().flat_map(|window| window.to_le_bytes()).collect();
    out.serialize_str(&STANDARD_NO_PAD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u64>, D::Error> {
    let text = String::deserialize(input)?;
    let bytes = STANDARD_NO_PAD.decode(text).map_err(serde::de::Error::custom)?;
    Ok(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
}
