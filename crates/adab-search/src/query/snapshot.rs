//! An index as it stood at one moment, ready to be searched.

use foldhash::HashMap;
use tantivy::schema::{Field, Value};
use tantivy::store::StoreReader;
use tantivy::{DocId, SegmentReader, TantivyDocument};

use crate::Language;
use crate::error::{Result, SearchError};
use crate::schema::{FIELDS, column};
use crate::store::Store;
use crate::watermark::Watermark;
use crate::words::Stemmer;

/// The page number of a document that was removed.
const NO_PAGE: u32 = u32::MAX;

pub(crate) struct Snapshot {
    pub watermark: Watermark,
    /// In the order of their texts, so that postings walk through any table of pages from start to end.
    pub(super) pages: Vec<Page>,
    pub(super) texts: Vec<Segment>,
    pub(super) all_attributes: Vec<Segment>,
    /// Each page's stemmer, as a set of one. It is looked up for every posting, so it is kept apart.
    pub(super) stemmer_bits: Vec<u32>,
    /// The set of stemmers that any page uses.
    pub(super) stemmers: u32,
}

pub(super) struct Segment {
    pub reader: SegmentReader,
    /// The page number of each document. It is out of range for one that was removed.
    pub pages: Vec<u32>,
    stored: StoreReader,
}

pub(super) struct Page {
    pub key: u64,
    /// The segment and document of its text.
    pub text: (usize, DocId),
    pub stemmer: Stemmer,
    pub links: f32,
    pub quality: f32,
    pub language: u32,
    pub region: u32,
    pub snippet_limit: u32,
    pub passage_limit: u32,
}

/// What is stored of a page, to be shown.
pub(super) struct Shown(TantivyDocument);

impl Snapshot {
    pub fn of(store: &Store, watermark: Watermark) -> Result<Self> {
        let (texts, all_attributes) = store.segments()?;
        let mut places = HashMap::default();
        for (at, reader) in texts.iter().enumerate() {
            let keys = reader.fast_fields().column_first_or_default::<u64>(column::KEY)?;
            places.extend(reader.doc_ids_alive().map(|doc| (keys.get_val(doc), (at, doc))));
        }
        let mut pages = Vec::new();
        let mut stemmers = HashMap::default();
        for reader in &all_attributes {
            let whole = |name| reader.fast_fields().column_first_or_default::<u64>(name);
            let real = |name| reader.fast_fields().column_first_or_default::<f64>(name);
            let (key, language, region) =
                (whole(column::KEY)?, whole(column::LANGUAGE)?, whole(column::REGION)?);
            let (snippet, passage) = (whole(column::SNIPPET_LIMIT)?, whole(column::PASSAGE_LIMIT)?);
            let (links, quality) = (real(column::LINKS)?, real(column::QUALITY)?);
            pages.extend(reader.doc_ids_alive().filter_map(|doc| {
                let language = language.get_val(doc) as u32;
                let stemmer = || Stemmer::of(Some(Language(language)));
                Some(Page {
                    key: key.get_val(doc),
                    text: *places.get(&key.get_val(doc))?,
                    stemmer: *stemmers.entry(language).or_insert_with(stemmer),
                    links: links.get_val(doc) as f32,
                    quality: quality.get_val(doc) as f32,
                    language,
                    region: region.get_val(doc) as u32,
                    snippet_limit: snippet.get_val(doc) as u32,
                    passage_limit: passage.get_val(doc) as u32,
                })
            }));
        }
        pages.sort_unstable_by_key(|page| page.text);
        let numbers: HashMap<u64, u32> = pages.iter().map(|page| page.key).zip(0..).collect();
        let numbered = |readers: Vec<SegmentReader>| -> Result<Vec<Segment>> {
            readers.into_iter().map(|reader| Segment::of(reader, &numbers)).collect()
        };
        let (texts, all_attributes) = (numbered(texts)?, numbered(all_attributes)?);
        let stemmer_bits = pages.iter().map(|page| page.stemmer.bit()).collect();
        let stemmers = stemmers.values().fold(0, |set, stemmer| set | stemmer.bit());
        Ok(Self { watermark, pages, texts, all_attributes, stemmer_bits, stemmers })
    }

    /// The inverse document frequency of a term that so many pages have, or 0 where none has.
    pub(super) fn rarity(&self, having: usize) -> f32 {
        let (all, some) = (self.pages.len().max(having) as f32, having as f32);
        if having == 0 { 0.0 } else { ((all - some + 0.5) / (some + 0.5)).ln_1p() }
    }

    pub(super) fn shown(&self, page: &Page) -> Result<Shown> {
        let (segment, doc) = page.text;
        Ok(Shown(self.texts[segment].stored.get(doc)?))
    }
}

impl Segment {
    fn of(reader: SegmentReader, numbers: &HashMap<u64, u32>) -> Result<Self> {
        let keys = reader.fast_fields().column_first_or_default::<u64>(column::KEY)?;
        let number = |doc| numbers.get(&keys.get_val(doc)).filter(|_| !reader.is_deleted(doc));
        let pages = (0..reader.max_doc()).map(|doc| *number(doc).unwrap_or(&NO_PAGE)).collect();
        let stored = reader.get_store_reader(0).map_err(SearchError::index)?;
        Ok(Self { reader, pages, stored })
    }
}

impl Shown {
    pub fn url(&self) -> &str {
        self.text(FIELDS.shown_url).unwrap_or_default()
    }

    pub fn title(&self) -> Option<&str> {
        self.text(FIELDS.shown_title)
    }

    pub fn body(&self) -> &str {
        self.text(FIELDS.shown_body).unwrap_or_default()
    }

    fn text(&self, field: Field) -> Option<&str> {
        self.0.get_first(field)?.as_str()
    }
}
