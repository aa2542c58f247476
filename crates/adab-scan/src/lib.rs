//! Reads links, rights signals and walls from pages, sitemaps and files.
//!
//! Everything here reports facts and decides nothing. There is no network and no clock.
//!
//! ```
//! let html = b"<title>Menu</title><meta name=robots content=noai><a href='/a?x=1&amp;y=2'>a</a>";
//! let page = adab_scan::scan(html, Some("text/html"), adab_scan::MAX_LINKS)?;
//! assert_eq!(page.title.as_deref(), Some("Menu"));
//! assert_eq!(page.metas[0].content, "noai");
//! assert_eq!(page.links.iter().next().unwrap().href, "/a?x=1&y=2");
//! # Ok::<(), adab_scan::Limit>(())
//! ```

mod broken_meta;
mod charset;
mod embedded;
mod landmarks;
mod limit;
mod links;
mod media_type;
mod page;
mod passages;
mod paywall;
mod rsl;
mod sitemap;
mod title;
pub mod tokenizer;
mod wall;
pub mod xml;

pub use charset::{Decoded, decode};
pub use embedded::{Embedded, EmbeddedKey, embedded_rights, embedded_rights_in, may_embed_rights};
pub use encoding_rs::Encoding;
pub use limit::*;
pub use links::{Link, LinkKind, Links, resolve};
pub use media_type::is_html;
pub use page::{Fact, Meta, Page, scan, scan_signals};
pub use passages::{MAX_PASSAGES, Passage};
pub use rsl::{Rsl, RslContent, RslError, RslLicense, RslTerms, read_rsl};
pub use sitemap::{
    EntryKind, Sitemap, SitemapEntry, SitemapError, read_sitemap, read_sitemap_up_to_limits,
};
pub use title::{close_title, own_text as own_title};
pub use wall::{Wall, WallKind, recognise_wall};
