//! An index as it stood at one moment, ready to be searched for one purpose. What refuses that purpose is not in it.

use std::ops::Range;

use adab_policy::Purpose;
use foldhash::HashMap;
use tantivy::columnar::Column;
use tantivy::schema::{Field, IndexRecordOption, Value};
use tantivy::store::StoreReader;
use tantivy::{DocId, SegmentReader, TantivyDocument, Term};

use crate::Language;
use crate::error::{Result, SearchError};
use crate::schema::{FIELDS, HOST_MARK, column};
use crate::store::Store;
use crate::watermark::Watermark;
use crate::words::{Key, Stemmer};

/// The page number of a document that was removed, or is not for this purpose.
const NO_PAGE: u32 = u32::MAX;

pub(crate) struct Snapshot {
    pub watermark: Watermark,
    pub(super) purpose: Purpose,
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
    blooms: Column<u64>,
    /// The rows of that column which are each document's filter.
    bloom_rows: Vec<Range<u32>>,
}

pub(super) struct Page {
    pub key: u64,
    /// The segment and document of its text.
    pub text: (usize, DocId),
    /// Those of its attributes.
    attributes: (u32, DocId),
    pub stemmer: Stemmer,
    pub links: f32,
    pub quality: f32,
    pub listing: f32,
    pub release_notes: f32,
    /// The language of its edition where it is mostly still in English, or else 0.
    pub untranslated_into: u32,
    /// A number that its copies share, or 0 where it has none.
    pub copy_group: u64,
    /// Whether only the start of its text may be shown.
    pub is_limited: bool,
    pub language: u32,
    pub region: u32,
    pub snippet_limit: u32,
    pub passage_limit: u32,
}

/// What is stored of a page, to be shown.
pub(super) struct Stored(TantivyDocument);

/// What an index searches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    /// How many pages it has.
    pub pages: usize,
    /// Their hosts, the one with the most pages first.
    pub hosts: Vec<String>,
    /// The codes of their languages, in the same order.
    pub languages: Vec<String>,
}

impl Snapshot {
    pub fn of(store: &Store, watermark: Watermark, purpose: Purpose) -> Result<Self> {
        let (texts, all_attributes) = store.segments()?;
        let mut places = HashMap::default();
        for (at, reader) in texts.iter().enumerate() {
            let keys = reader.fast_fields().column_first_or_default::<u64>(column::KEY)?;
            let is_for_answers =
                reader.fast_fields().column_first_or_default::<u64>(column::IS_FOR_ANSWERS)?;
            for doc in reader.doc_ids_alive() {
                if is_for_answers.get_val(doc) == 0 {
                    places.entry(keys.get_val(doc)).or_insert((at, doc));
                } else if purpose == Purpose::AiInput {
                    places.insert(keys.get_val(doc), (at, doc));
                }
            }
        }
        let mut pages = Vec::new();
        let mut stemmers = HashMap::default();
        for (reader, at) in all_attributes.iter().zip(0..) {
            let whole = |name| reader.fast_fields().column_first_or_default::<u64>(name);
            let real = |name| reader.fast_fields().column_first_or_default::<f64>(name);
            let (key, language, region) =
                (whole(column::KEY)?, whole(column::LANGUAGE)?, whole(column::REGION)?);
            let (snippet, passage) = (whole(column::SNIPPET_LIMIT)?, whole(column::PASSAGE_LIMIT)?);
            let (links, quality) = (real(column::LINKS)?, real(column::QUALITY)?);
            let (listing, copy_group) = (real(column::LISTING)?, whole(column::COPY_GROUP)?);
            let release_notes = real(column::RELEASE_NOTES)?;
            let untranslated_into = whole(column::UNTRANSLATED_INTO)?;
            let is_limited = whole(column::IS_LIMITED)?;
            pages.extend(reader.doc_ids_alive().filter_map(|doc| {
                let language = language.get_val(doc) as u32;
                let stemmer = || Stemmer::of(Some(Language(language)));
                Some(Page {
                    key: key.get_val(doc),
                    text: *places.get(&key.get_val(doc))?,
                    attributes: (at, doc),
                    stemmer: *stemmers.entry(language).or_insert_with(stemmer),
                    links: links.get_val(doc) as f32,
                    quality: quality.get_val(doc) as f32,
                    listing: listing.get_val(doc) as f32,
                    release_notes: release_notes.get_val(doc) as f32,
                    untranslated_into: untranslated_into.get_val(doc) as u32,
                    copy_group: copy_group.get_val(doc),
                    is_limited: is_limited.get_val(doc) > 0,
                    language,
                    region: region.get_val(doc) as u32,
                    snippet_limit: snippet.get_val(doc) as u32,
                    passage_limit: passage.get_val(doc) as u32,
                })
            }));
        }
        pages.retain(|page| page.may_be_used_for(purpose));
        pages.sort_unstable_by_key(|page| page.text);
        let open =
            |readers: Vec<_>| readers.into_iter().map(Segment::of).collect::<Result<Vec<_>>>();
        let (mut texts, mut all_attributes) = (open(texts)?, open(all_attributes)?);
        for (page, number) in pages.iter().zip(0..) {
            texts[page.text.0].pages[page.text.1 as usize] = number;
            all_attributes[page.attributes.0 as usize].pages[page.attributes.1 as usize] = number;
        }
        let stemmer_bits = pages.iter().map(|page| page.stemmer.bit()).collect();
        let stemmers = stemmers.values().fold(0, |set, stemmer| set | stemmer.bit());
        Ok(Self { watermark, purpose, pages, texts, all_attributes, stemmer_bits, stemmers })
    }

    /// The inverse document frequency of a term that so many pages have, or 0 where none has.
    pub(super) fn rarity(&self, having: usize) -> f32 {
        let (all, some) = (self.pages.len().max(having) as f32, having as f32);
        if having == 0 { 0.0 } else { ((all - some + 0.5) / (some + 0.5)).ln_1p() }
    }

    pub(super) fn stored(&self, page: &Page) -> Result<Stored> {
        let (segment, doc) = page.text;
        Ok(Stored(self.texts[segment].stored.get(doc)?))
    }

    /// Whether a page's title or text probably has this wording.
    pub(super) fn text_has(&self, page: &Page, key: Key) -> bool {
        self.texts[page.text.0].has(page.text.1, key)
    }

    /// Whether the text of a link to the page probably has it.
    pub(super) fn links_have(&self, page: &Page, key: Key) -> bool {
        self.all_attributes[page.attributes.0 as usize].has(page.attributes.1, key)
    }

    /// The segments that have this field.
    pub(super) fn segments(&self, field: Field) -> &[Segment] {
        if [FIELDS.anchors, FIELDS.link_names].contains(&field) {
            &self.all_attributes
        } else {
            &self.texts
        }
    }

    /// How many pages have a term.
    pub(super) fn page_count(&self, field: Field, term: &str) -> Result<usize> {
        let term = Term::from_field_text(field, term);
        let count = |segment: &Segment| {
            segment.reader.inverted_index(field)?.doc_freq(&term).map_err(SearchError::index)
        };
        self.segments(field).iter().map(|segment| Ok(count(segment)? as usize)).sum()
    }

    /// Gives each page that has a term, with the number of times that it has it.
    pub(super) fn each_page(
        &self,
        field: Field,
        term: &str,
        mut found: impl FnMut(usize, u32),
    ) -> Result<()> {
        self.segments(field).iter().try_for_each(|segment| {
            segment.each_posting(field, term, |page, _, count| found(page, count))
        })
    }

    pub fn contents(&self) -> Result<Contents> {
        let mut hosts: HashMap<String, u32> = HashMap::default();
        for segment in &self.texts {
            let postings = segment.reader.inverted_index(FIELDS.wording)?;
            let range = postings.terms().range().ge([HOST_MARK as u8]).lt([HOST_MARK as u8 + 1]);
            let mut terms = range.into_stream().map_err(SearchError::index)?;
            while let Some((term, info)) = terms.next() {
                *hosts.entry(String::from_utf8_lossy(&term[1..]).into_owned()).or_default() +=
                    info.doc_freq;
            }
        }
        let mut languages: HashMap<u32, u32> = HashMap::default();
        for page in self.pages.iter().filter(|page| page.language != 0) {
            *languages.entry(page.language).or_default() += 1;
        }
        let languages =
            languages.into_iter().map(|(language, count)| (Language(language).code(), count));
        Ok(Contents {
            pages: self.pages.len(),
            hosts: commonest_first(hosts),
            languages: commonest_first(languages),
        })
    }
}

fn commonest_first(counts: impl IntoIterator<Item = (String, u32)>) -> Vec<String> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    counts.into_iter().map(|(name, _)| name).collect()
}

impl Page {
    fn may_be_used_for(&self, purpose: Purpose) -> bool {
        match purpose {
            Purpose::Search => true,
            Purpose::AiInput => self.passage_limit > 0,
            // The index does not know which pages allow training.
            Purpose::Train => false,
        }
    }
}

impl Segment {
    fn of(reader: SegmentReader) -> Result<Self> {
        let pages = vec![NO_PAGE; reader.max_doc() as usize];
        let stored = reader.get_store_reader(0).map_err(SearchError::index)?;
        let blooms = reader.fast_fields().u64(column::BLOOM)?;
        let bloom_rows = (0..reader.max_doc()).map(|doc| blooms.index.value_row_ids(doc)).collect();
        Ok(Self { reader, pages, stored, blooms, bloom_rows })
    }

    fn has(&self, doc: DocId, key: Key) -> bool {
        let rows = &self.bloom_rows[doc as usize];
        let block = self.blooms.values.get_val(rows.start + key.block(rows.len()) as u32);
        block & key.bits() == key.bits()
    }

    /// Gives each page that has a term, with its document and the number of times that it has the term.
    pub fn each_posting(
        &self,
        field: Field,
        term: &str,
        mut found: impl FnMut(usize, DocId, u32),
    ) -> Result<()> {
        let (postings, term) =
            (self.reader.inverted_index(field)?, Term::from_field_text(field, term));
        let block = postings.read_block_postings(&term, IndexRecordOption::WithFreqs);
        let Some(mut block) = block.map_err(SearchError::index)? else { return Ok(()) };
        while !block.docs().is_empty() {
            for (index, &doc) in block.docs().iter().enumerate() {
                let page = self.pages[doc as usize];
                if page != NO_PAGE {
                    found(page as usize, doc, block.freq(index));
                }
            }
            block.advance();
        }
        Ok(())
    }
}

impl Stored {
    pub fn text(&self, field: Field) -> Option<&str> {
        self.0.get_first(field)?.as_str()
    }

    /// The anchor that leads to the section which starts at this offset of the text.
    pub fn anchor_at(&self, start: usize) -> Option<&str> {
        let start = format!("{start} ");
        self.text(FIELDS.shown_anchors)?.lines().find_map(|line| line.strip_prefix(&start))
    }
}
