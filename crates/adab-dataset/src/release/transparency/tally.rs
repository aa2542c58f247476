//! The sizes and kinds of a release's content, counted as its rows are written.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use super::{DomainSize, Size};
use crate::release::row::Row;
use crate::release::totals::registered_domain;

#[derive(Default)]
pub(in crate::release) struct Contents {
    pub(super) size: Size,
    pub(super) kinds: BTreeMap<String, u64>,
    /// The rows and the bytes of each registered domain.
    domains: HashMap<String, (u64, u64)>,
}

impl Contents {
    pub(in crate::release) fn add(&mut self, row: &Row, release: &Path) {
        let text_bytes = row.content.text.as_ref().map_or(0, String::len) as u64;
        let copy = row.content.file.as_ref().and_then(|name| release.join(name).metadata().ok());
        let file_bytes = copy.map_or(0, |metadata| metadata.len());
        if text_bytes == 0 && row.content.file.is_none() {
            return;
        }
        self.size.rows_with_content += 1;
        self.size.text_bytes += text_bytes;
        self.size.file_bytes += file_bytes;
        *self.kinds.entry(kind_of(row).to_owned()).or_default() += 1;
        let (rows, bytes) =
            self.domains.entry(registered_domain(&row.host).to_owned()).or_default();
        *rows += 1;
        *bytes += text_bytes + file_bytes;
    }

    pub(super) fn domain_count(&self) -> u64 {
        self.domains.len() as u64
    }

    /// The largest tenth of the domains, rounded up.
    pub(super) fn top_tenth(&self) -> Vec<DomainSize> {
        let mut domains: Vec<_> = self.domains.iter().collect();
        domains.sort_unstable_by_key(|&(domain, &(_, bytes))| (Reverse(bytes), domain));
        domains.truncate(domains.len().div_ceil(10));
        let sized = |(domain, &(rows, bytes)): (&String, &(u64, u64))| DomainSize {
            domain: domain.clone(),
            rows,
            bytes,
        };
        domains.into_iter().map(sized).collect()
    }
}

/// One of a fixed set of words, whatever a site calls its content.
fn kind_of(row: &Row) -> &str {
    let media_type = row.content_type.as_deref().unwrap_or_default().to_ascii_lowercase();
    match &row.content.page_type {
        Some(page_type) if media_type.contains("html") => page_type,
        _ if row.content.text.is_some() => "document",
        _ => ["image", "audio", "video"]
            .into_iter()
            .find(|kind| media_type.starts_with(kind))
            .unwrap_or("file"),
    }
}
