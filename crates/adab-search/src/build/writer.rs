//! Changes the segments in one commit, and leaves no removed byte in them.

use std::num::NonZero;
use std::sync::Arc;

use tantivy::indexer::{IndexWriterOptions, NoMergePolicy};
use tantivy::{IndexWriter, SegmentReader, TantivyDocument, Term};

use super::copies;
use super::graph::Graph;
use super::queue::{Queue, Queued};
use crate::attributes::AttributesByKey;
use crate::error::{Result, SearchError};
use crate::schema::FIELDS;
use crate::store::{Store, every_attributes_document};
use crate::watermark::Watermark;

/// What tantivy's threads may hold before they write a segment. Less makes more segments, and so slower queries.
const MEMORY_PER_THREAD: usize = 64 << 20;
/// Segments stay modest, because removing a page means rewriting its segment. Only small ones are joined.
const SMALL_SEGMENT_PAGES: u32 = 2000;
const SMALL_SEGMENT_BYTES: u64 = 4 << 20;
const MOST_SMALL_SEGMENTS: usize = 8;

pub(super) fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get).min(4)
}

pub(super) struct Writer<'a> {
    store: &'a Store,
    writer: IndexWriter<Queued>,
    queue: Arc<Queue>,
}

impl<'a> Writer<'a> {
    pub fn new(store: &'a Store) -> Result<Self> {
        let options = IndexWriterOptions::builder()
            .num_worker_threads(threads())
            .num_merge_threads(threads())
            .memory_budget_per_thread(MEMORY_PER_THREAD);
        let writer = store.index.writer_with_options(options.build())?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        Ok(Self { store, writer, queue: Arc::default() })
    }

    pub fn add(&self, text: TantivyDocument) -> Result<()> {
        Ok(self.writer.add_document(self.queue.admit(text)).map(drop)?)
    }

    pub fn remove(&self, key: u64) {
        self.writer.delete_term(Term::from_field_u64(FIELDS.key, key));
    }

    /// Writes out what has been added, without committing it.
    fn end_segments(&mut self) -> Result<()> {
        Ok(self.writer.prepare_commit().map(drop)?)
    }

    pub fn replace_attributes(&mut self, all_attributes: &AttributesByKey) -> Result<()> {
        self.end_segments()?;
        self.writer.delete_term(every_attributes_document());
        let (graph, groups) = (Graph::of(all_attributes), copies::groups(all_attributes));
        all_attributes.iter().enumerate().try_for_each(|(page, (&key, attributes))| {
            self.add(attributes.to_document(
                key,
                graph.strength(page),
                &graph.anchor_text(page),
                groups[page],
            ))
        })
    }

    /// The watermark comes last, so that a run which is cut short is taken up by the next search.
    pub fn finish(mut self, watermark: Option<&Watermark>) -> Result<()> {
        self.writer.commit()?;
        self.rewrite_segments()?;
        let collected = self.writer.garbage_collect_files().wait()?;
        if let Some(file) = collected.failed_to_delete_files.first() {
            return Err(SearchError::index(format_args!("cannot delete {}", file.display())));
        }
        let mut commit = self.writer.prepare_commit()?;
        commit.set_payload(&serde_json::to_string(&watermark).expect("a watermark is plain data"));
        commit.commit()?;
        Ok(self.writer.wait_merging_threads()?)
    }

    /// tantivy only marks a removed document, until its segment is merged.
    fn rewrite_segments(&mut self) -> Result<()> {
        let (texts, all_attributes) = self.store.segments()?;
        let is_small = |segment: &SegmentReader| {
            segment.num_docs() < SMALL_SEGMENT_PAGES
                && segment
                    .space_usage()
                    .is_ok_and(|usage| usage.total().get_bytes() < SMALL_SEGMENT_BYTES)
        };
        let (small, mut others): (Vec<_>, Vec<_>) = texts.into_iter().partition(is_small);
        let mut groups: Vec<Vec<_>> = Vec::new();
        if small.len() > MOST_SMALL_SEGMENTS {
            groups.push(small.iter().map(SegmentReader::segment_id).collect());
        } else {
            others.extend(small);
        }
        let marked = others.into_iter().chain(all_attributes).filter(SegmentReader::has_deletes);
        groups.extend(marked.map(|segment| vec![segment.segment_id()]));
        let merges: Vec<_> = groups.iter().map(|group| self.writer.merge(group)).collect();
        merges.into_iter().try_for_each(|merge| Ok(merge.wait().map(drop)?))
    }
}
