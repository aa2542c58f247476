//! Limits on size, time and traps. Each default lies above what real sites need.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use url::Url;

/// The limits that an operator can change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None, next_help_heading = "Limits"))]
#[serde(default)]
pub struct Limits {
    /// The most bytes in a page, with its content coding undone
    #[cfg_attr(feature = "clap", arg(long, value_name = "BYTES", default_value_t = DEFAULT.max_page_size))]
    pub max_page_size: usize,
    /// The most bytes in a response's headers
    #[cfg_attr(feature = "clap", arg(long, value_name = "BYTES", default_value_t = DEFAULT.max_header_size))]
    pub max_header_size: usize,
    /// The most links on a page
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT.max_links))]
    pub max_links: usize,
    /// The most bytes in a URL, percent-encoded
    #[cfg_attr(feature = "clap", arg(long, value_name = "BYTES", default_value_t = DEFAULT.max_url_length))]
    pub max_url_length: usize,
    /// How often one segment may occur in a link's path
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT.max_segment_repeats))]
    pub max_segment_repeats: usize,
    /// The most pages to reach by links on one host; seeds and sitemap entries don't count
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT.max_host_pages))]
    pub max_host_pages: u64,
    /// The most hosts that links may add to one registrable domain
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT.max_domain_hosts))]
    pub max_domain_hosts: u32,
    /// How deep sitemap indexes may nest
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = DEFAULT.max_sitemap_nesting))]
    pub max_sitemap_nesting: u32,
    /// The time allowed for opening a connection
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", default_value_t = DEFAULT.connect_timeout))]
    pub connect_timeout: f64,
    /// The time that a server may stay silent
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", default_value_t = DEFAULT.idle_timeout))]
    pub idle_timeout: f64,
    /// The time allowed for a whole page; downloads have no such limit
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", default_value_t = DEFAULT.page_timeout))]
    pub page_timeout: f64,
}

const DEFAULT: Limits = Limits {
    max_page_size: 64 << 20,
    max_header_size: 256 << 10,
    max_links: 200_000,
    // An Arabic letter takes six bytes once it is percent-encoded.
    max_url_length: 8192,
    max_segment_repeats: 3,
    max_host_pages: 100_000,
    max_domain_hosts: 1000,
    max_sitemap_nesting: 5,
    connect_timeout: 15.0,
    idle_timeout: 30.0,
    page_timeout: 120.0,
};

impl Default for Limits {
    fn default() -> Self {
        DEFAULT
    }
}

/// The name that a `skip.limit` line carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Limit {
    /// See [`Limits::max_page_size`].
    PageSize,
    /// See [`Limits::max_header_size`].
    HeaderSize,
    /// See [`Limits::page_timeout`].
    PageTime,
    /// See [`Limits::max_url_length`].
    UrlLength,
    /// See [`Limits::max_segment_repeats`].
    SegmentRepeats,
    /// See [`Limits::max_host_pages`].
    HostPages,
    /// See [`Limits::max_sitemap_nesting`].
    SitemapNesting,
    /// The sitemap protocol's 50 MB.
    SitemapSize,
    /// More link steps from a seed than the crawl takes.
    Depth,
    /// The URL differs from a known one only by a session id.
    SessionId,
    /// The browser failed on the page, so the signals that its scripts may have added are unknown.
    Rendering,
    /// Signals that are too long or too many to be logged. See [`signals::fit`](crate::signals::fit).
    SignalSize,
    /// A limit of the page or sitemap reader.
    Content(adab_scan::Limit),
}

impl Limit {
    /// The name, in snake case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Content(limit) => limit.name(),
            own => own.into(),
        }
    }
}

impl Limits {
    /// Whether a link's path repeats a segment so often that it looks like a trap.
    pub fn repeats_segment(&self, url: &Url) -> bool {
        let mut segments: Vec<&str> = url.path().split('/').skip(1).collect();
        segments.sort_unstable();
        // Short numbers repeat in dates, map tiles and sharded folders.
        let tolerance = |segment: &str| {
            if segment.len() <= 2 && segment.bytes().all(|b| b.is_ascii_digit()) { 3 } else { 1 }
        };
        segments
            .chunk_by(|a, b| a == b)
            .any(|run| run.len() > self.max_segment_repeats.saturating_mul(tolerance(run[0])))
    }
}
