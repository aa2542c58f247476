//! A page's text and what the filters need to know of it, whatever a release's options are.
//!
//! A recheck works this out while it has each capture in hand, and stores it as a WARC `conversion` record: a line of
//! JSON, and then the text. A release then need not read the capture.

use adab_extract::{Extract, License, LicenseSource, PageType, Source, WantedLinks};
use adab_folder::{Archive, Line, Reading, is_feed};
use adab_refine::{Flaw, Language, LanguageModel, Signature, Words, find_flaw};
use adab_warc::{Draft, Packing};
use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use url::Url;

use super::LeftOut;
use super::row::Content;

/// The field that says who wrote a record, and from which bytes. Another version's record is not used, since that
/// version may extract other text.
const SOURCE_FIELD: &str = "Adab-Refined";
const FORMAT: u32 = 1;
/// A longer text is cut, since Parquet holds several copies of a value while it writes it.
const MOST_TEXT_BYTES: usize = 64 << 20;

/// How a release reads a page.
pub(super) fn plain_text() -> adab_extract::Options<'static> {
    adab_extract::Options { links: WantedLinks::None, ..Default::default() }
}

/// What a record says.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Refined {
    /// With the licence that it states, and still without its language and masks.
    pub(super) content: Content,
    /// Whether it is in a format that has text, although it may have none.
    pub(super) is_read: bool,
    pub(super) is_feed: bool,
    pub(super) reserves_rights: bool,
    /// Why a page of its type is omitted by default.
    pub(super) unwanted: Option<LeftOut>,
    declared_language: Option<String>,
    /// All of them, by adab's own languages, where a recheck has worked them out.
    pub(super) findings: Option<Findings>,
}

/// What the text's words tell.
#[derive(Serialize, Deserialize)]
pub(super) struct Findings {
    /// With its score.
    #[serde(serialize_with = "to_name", deserialize_with = "from_name")]
    pub(super) language: Detected,
    pub(super) words: u64,
    pub(super) signature: Option<Signature>,
    pub(super) flaw: Option<Flaw>,
    /// Whether it is known to hold nothing to mask.
    pub(super) is_impersonal: bool,
}

/// Which of the dearer findings are wanted.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) signature: bool,
    pub(super) flaw: bool,
}

type Detected = Option<(&'static Language, f32)>;

fn to_name<S: Serializer>(language: &Detected, out: S) -> Result<S::Ok, S::Error> {
    language.map(|(language, score)| (language.name(), score)).serialize(out)
}

fn from_name<'de, D: Deserializer<'de>>(input: D) -> Result<Detected, D::Error> {
    let Some((name, score)) = Option::<(&str, f32)>::deserialize(input)? else { return Ok(None) };
    let language = Language::named(name).filter(|language| language.name() == name);
    Ok(Some((language.ok_or_else(|| de::Error::custom("no such language"))?, score)))
}

impl Refined {
    /// Takes the text out of a reading.
    pub(super) fn of(reading: &mut Reading) -> Self {
        let page = reading.extract.take();
        let in_page = page.as_ref().filter(|page| page.license == reading.license);
        let source = in_page.and_then(|page| page.license_source).unwrap_or(LicenseSource::Header);
        let mut content = Content::default();
        if let Some(license) = &reading.license {
            content.set_license(license, source.name());
        }
        match page {
            Some(page) => Self::of_page(page, reading.html_bytes.is_some(), content),
            None => Self { content, is_feed: reading.is_feed, ..Self::default() },
        }
    }

    fn of_page(mut page: Extract, is_html: bool, licensed: Content) -> Self {
        limit_text(&mut page);
        let content = Content {
            title: page.title,
            text: page.no_text.is_none().then_some(page.text),
            no_text: page.no_text.map(str::to_owned),
            description: page.description,
            author: page.author,
            published: page.published,
            canonical_url: page.canonical_url,
            page_type: is_html.then(|| page.page_type.name().to_owned()),
            truncated: Some(page.truncated),
            ..licensed
        };
        Self {
            content,
            is_read: true,
            reserves_rights: page.reserves_rights,
            unwanted: match page.page_type {
                PageType::NotFound => Some(LeftOut::NotFound),
                PageType::Password => Some(LeftOut::Password),
                page_type => page_type.is_listing().then_some(LeftOut::Listing),
            },
            declared_language: page.declared_language,
            ..Self::default()
        }
    }

    pub(super) fn text(&self) -> &str {
        self.content.text.as_deref().unwrap_or_default()
    }

    /// The licence that it states.
    pub(super) fn license(&self) -> Option<License> {
        let Content { license, license_url, license_source, .. } = &self.content;
        license_source.as_ref().map(|_| License { spdx: license.clone(), url: license_url.clone() })
    }

    pub(super) fn examine(&self, model: Option<&LanguageModel>, wanted: Wanted) -> Findings {
        let text = self.text();
        let language = match model {
            Some(model) => model.detect(text),
            None => language_of(text, self.declared_language.as_deref()),
        };
        let words = Words::of(text);
        let flaw = || find_flaw(text, language.map(|(language, _)| language));
        Findings {
            language,
            words: words.count(),
            signature: if wanted.signature { words.signature() } else { None },
            flaw: if wanted.flaw { flaw() } else { None },
            is_impersonal: false,
        }
    }

    /// What a recheck stored for a line. Where that cannot be used, the caller reads the capture itself.
    pub(super) fn stored(line: &Line, archive: &mut Archive) -> Option<Self> {
        let record = archive.record(line.refined.as_ref()?).ok()?;
        if record.field(SOURCE_FIELD)? != source(line.sha256.as_deref()?) {
            return None;
        }
        let (json, text) = simdutf8::basic::from_utf8(&record.block).ok()?.split_once('\n')?;
        let mut refined: Self = serde_json::from_str(json).ok()?;
        refined.content.text = refined.content.no_text.is_none().then(|| text.to_owned());
        Some(refined)
    }
}

pub(super) fn limit_text(page: &mut Extract) {
    if page.text.len() > MOST_TEXT_BYTES {
        page.text.truncate(page.text.floor_char_boundary(MOST_TEXT_BYTES));
        page.text.shrink_to_fit();
        page.truncated = true;
    }
}

fn source(sha256: &str) -> String {
    format!("{FORMAT} adab/{} sha256:{sha256}", env!("CARGO_PKG_VERSION"))
}

fn language_of(text: &str, declared: Option<&str>) -> Detected {
    let found = adab_extract::detect_language(text, declared)?;
    let language = Language::of(found.tag, text).or_else(|| Language::named(found.tag))?;
    Some((language, found.score))
}

/// Extracts and refines a capture, whose body has this hash, into the gzip member that [`Line::refined`] points to.
/// It is `None` for a feed, and for a format without text. The same capture gives the same bytes.
pub fn refine_capture(
    url: &Url,
    capture: &adab_folder::Content,
    sha256: &str,
    date: Timestamp,
) -> Option<Vec<u8>> {
    let (content_type, body) = (capture.content_type(), &capture.body[..]);
    if is_feed(content_type, body) {
        return None;
    }
    let page = Source { url: url.as_str(), content_type, body, rendered: None };
    let mut refined = Refined::of(&mut Reading::of_message(&page, &capture.headers, &plain_text()));
    if !refined.is_read {
        return None;
    }
    // The rare release that keeps listings examines them itself.
    if refined.unwanted.is_none() {
        let findings = refined.examine(None, Wanted { signature: true, flaw: true });
        let is_impersonal =
            refined.content.prose().all(|it| adab_refine::find_personal(it).is_empty());
        refined.findings = Some(Findings { is_impersonal, ..findings });
    }

    let text = refined.content.text.take().unwrap_or_default();
    let mut json = serde_json::to_vec(&refined).expect("it has only string keys");
    json.push(b'\n');
    let mut member = Vec::new();
    Draft::named("conversion", date, &format!("{url} {date} {sha256}"))
        .field("WARC-Target-URI", url)
        .field(SOURCE_FIELD, source(sha256))
        .write("text/plain; charset=utf-8", &json, text.as_bytes(), Packing::Deflate, &mut member);
    Some(member)
}
