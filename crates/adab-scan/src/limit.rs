//! The limits past which input is refused. Each is far above what real sites need.

/// The suggested `max_links` of [`scan`](crate::scan). One-page indexes reach some tens of thousands.
pub const MAX_LINKS: usize = 200_000;
/// Characters kept of a title.
pub const MAX_TITLE_CHARS: usize = 1_000;
/// Nesting of the JSON-LD that states a paywall.
pub const MAX_JSON_DEPTH: usize = 128;
/// Nesting of a sitemap, a feed, a licence or embedded metadata.
pub const MAX_XML_DEPTH: usize = 256;
/// Unpacked bytes of a sitemap: the sitemap protocol's 50 MB.
pub const MAX_SITEMAP_BYTES: usize = 52_428_800;
/// Entries of a sitemap: ten times what the protocol allows, since sites do overshoot.
pub const MAX_SITEMAP_ENTRIES: usize = 500_000;
/// Attributes of one tag, signal tags of one page, and open elements around microdata.
pub const MAX_MARKUP_ITEMS: usize = 50_000;
/// Unpacked bytes of one block of metadata inside a file.
pub const MAX_METADATA_BYTES: usize = 16 << 20;

/// The limit that an input went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// The `max_links` given to [`scan`](crate::scan).
    #[error("the page has too many links")]
    Links,
    /// [`MAX_JSON_DEPTH`].
    #[error("JSON is nested more than {MAX_JSON_DEPTH} deep")]
    JsonDepth,
    /// [`MAX_XML_DEPTH`].
    #[error("XML is nested more than {MAX_XML_DEPTH} deep")]
    XmlDepth,
    /// [`MAX_SITEMAP_BYTES`].
    #[error("the sitemap unpacks to more than {MAX_SITEMAP_BYTES} bytes")]
    SitemapSize,
    /// [`MAX_SITEMAP_ENTRIES`].
    #[error("the sitemap has more than {MAX_SITEMAP_ENTRIES} entries")]
    SitemapEntries,
    /// [`MAX_MARKUP_ITEMS`].
    #[error("the page has more than {MAX_MARKUP_ITEMS} attributes on a tag, signals or levels")]
    Markup,
    /// [`MAX_METADATA_BYTES`].
    #[error("embedded metadata unpacks to more than {MAX_METADATA_BYTES} bytes")]
    MetadataSize,
}

impl Limit {
    /// The name that logs use.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Links => "links",
            Self::JsonDepth => "json_depth",
            Self::XmlDepth => "xml_depth",
            Self::SitemapSize => "sitemap_size",
            Self::SitemapEntries => "sitemap_entries",
            Self::Markup => "markup",
            Self::MetadataSize => "metadata_size",
        }
    }
}
