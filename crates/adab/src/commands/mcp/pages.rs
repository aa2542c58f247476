//! The pages that were read lately, so that a model can read one in pieces without the site being asked again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use quick_cache::Weighter;
use quick_cache::sync::{Cache, DefaultLifecycle};
use url::Url;

use crate::assistant::Page;

const MOST_BYTES: u64 = 256 << 20;
/// How long a page serves a call that reads it from its start, and how long one that reads on.
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);
const KEPT_FOR: Duration = Duration::from_secs(60 * 60);

pub(super) struct Pages(Cache<Url, (Instant, Arc<Page>), ByLength>);

#[derive(Clone)]
struct ByLength;

impl Weighter<Url, (Instant, Arc<Page>)> for ByLength {
    fn weight(&self, _: &Url, (_, page): &(Instant, Arc<Page>)) -> u64 {
        page.text.len() as u64 + 1024
    }
}

impl Pages {
    pub fn new() -> Self {
        // With one shard, a single page may take as much of the room as it needs.
        let mut options = quick_cache::OptionsBuilder::new();
        let options = options.shards(1).estimated_items_capacity(1000).weight_capacity(MOST_BYTES);
        let options = options.build().expect("both capacities are set");
        Self(Cache::with_options(
            options,
            ByLength,
            Default::default(),
            DefaultLifecycle::default(),
        ))
    }

    pub fn get(&self, url: &Url, start_index: usize) -> Option<Arc<Page>> {
        let (read_at, page) = self.0.get(url)?;
        (read_at.elapsed() < if start_index == 0 { FRESH_FOR } else { KEPT_FOR }).then_some(page)
    }

    pub fn insert(&self, url: Url, page: Arc<Page>) {
        self.0.insert(url, (Instant::now(), page));
    }
}

/// The characters of a page from `start` on, with what a model needs in order to read on.
pub(super) fn piece(page: &Page, start: usize, most: usize) -> String {
    let length = page.text.chars().count();
    let end = start.saturating_add(most).min(length);
    let text: String = page.text.chars().skip(start).take(most).collect();
    let ending = match start {
        1.. if start >= length => {
            format!("[There is nothing more: the text has {length} characters.]")
        }
        _ if end < length => {
            format!(
                "\n\n[This is characters {start} to {end} of {length}. For more, call fetch with start_index={end}.]"
            )
        }
        _ => String::new(),
    };
    format!("{}\n{text}{ending}", page.front_matter())
}
