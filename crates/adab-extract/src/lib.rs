//! The main text, language and licence of a web page. There is no I/O: the caller decodes the bytes.
//!
//! ```
//! let html = r#"<title>Tea</title><nav><a href="/">Home</a></nav>
//!     <main><p>Tea is best made with water that has only just boiled, and left for a few minutes.</p>
//!     <p data-nosnippet>For members only.</p></main>
//!     <footer><a rel="license" href="https://creativecommons.org/licenses/by/4.0/">CC BY</a></footer>"#;
//! let page = adab_extract::extract(html, "https://example.org/tea");
//! assert!(page.text.starts_with("Tea is best") && page.text.ends_with("minutes."));
//! assert_eq!(page.license.unwrap().spdx.as_deref(), Some("CC-BY-4.0"));
//! assert_eq!(adab_extract::language(&page.text, page.declared_language.as_deref()), Some("en"));
//! ```
//!
//! # Limits
//!
//! Time and memory grow in step with the page. Elements nested more than 512 deep are read as plain
//! lines. A page is read no further than its first million nodes, or one node for every two of its bytes
//! ([`Extract::truncated`]).

mod content;
mod finder;
mod hint;
mod language;
mod license;
mod links;
mod metadata;
mod nosnippet;
mod outline;
mod parse;
mod spdx;
mod tree;
mod unmarked;

pub use language::language;
pub use license::license_in_link_header;
pub use links::Link;
pub use spdx::License;

use content::Content;
use metadata::Metadata;
use outline::Outline;
use parse::Parsed;

/// What a page says. No field holds any text from inside `data-nosnippet`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extract {
    /// The main text, without menus, teasers, comments and the like. A paragraph, list item or table row
    /// is a line, with tabs between cells, and code keeps its layout. The headline of a news article or
    /// blog post is left to `title` and `headings`.
    pub text: String,
    /// The `<title>`, else the `og:title`, else the first heading.
    pub title: Option<String>,
    /// The meta description, else the `og:description`.
    pub description: Option<String>,
    /// The headings of the main text, and the headline above it.
    pub headings: Vec<String>,
    /// Every `<a>` that leads to an HTTP or HTTPS URL, in order, up to 16 MiB of them.
    pub links: Vec<Link>,
    /// Whether the page has a viewport that fits a phone's screen.
    pub mobile_viewport: bool,
    /// The share of the visible text that is main text, from 0 to 1.
    pub main_share: f32,
    /// The language that the page claims, as it spells it. See [`language`] for what it really is.
    pub declared_language: Option<String>,
    /// The licence of the page as a whole. Where it states several, the strictest.
    pub license: Option<License>,
    /// Whether the page was too large to read to its end.
    pub truncated: bool,
}

/// Reads a page. Relative links are resolved against `url`.
pub fn extract(html: &str, url: &str) -> Extract {
    read(parse::parse(html), url)
}

/// Reads a page as it was rendered, and leaves out what `data-nosnippet` marks there or in the page as it was served.
pub fn extract_rendered(html: &str, served: &str, url: &str) -> Extract {
    let mut page = parse::parse(html);
    if has_nosnippet(served) {
        unmarked::withhold(&mut page, &parse::parse(served));
    }
    read(page, url)
}

/// Whether the page may mark some of its text with `data-nosnippet`.
pub fn has_nosnippet(html: &str) -> bool {
    const HYPHEN: usize = "data".len();
    let (html, mark) = (html.as_bytes(), nosnippet::ATTRIBUTE.as_bytes());
    let starts = memchr::memchr_iter(b'-', html).filter_map(|hyphen| hyphen.checked_sub(HYPHEN));
    starts
        .filter_map(|start| html.get(start..start + mark.len()))
        .any(|word| word.eq_ignore_ascii_case(mark))
}

fn read(Parsed { nodes: tree, truncated, .. }: Parsed, url: &str) -> Extract {
    let metadata = Metadata::read(&tree, url);
    let outline = Outline::new(&tree);
    let content = Content::find(&outline, &metadata);
    let headings = content.headings();
    Extract {
        text: content.text(),
        links: links::links(&outline, &content, metadata.base.as_ref()),
        main_share: content.share(),
        license: license::of_page(&outline, &metadata),
        title: metadata.title.or_else(|| headings.first().cloned()),
        headings,
        description: metadata.description,
        mobile_viewport: metadata.mobile_viewport,
        declared_language: metadata.language,
        truncated,
    }
}
