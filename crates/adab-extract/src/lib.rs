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
mod page_type;
mod parse;
mod source;
mod spdx;
mod tree;
mod unmarked;

use std::ops::Range;

pub use language::{Language, detect_language, language};
pub use license::{LicenseSource, license_in_link_header};
pub use links::Link;
pub use page_type::PageType;
pub use source::Source;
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
    /// The sections of `text`, in order. Any text before the first has no heading.
    pub sections: Vec<Section>,
    /// The title, without the site's name.
    pub title: Option<String>,
    /// The `<title>` as it is written, else the `og:title`, else the first heading.
    pub full_title: Option<String>,
    /// Who wrote it. Several names are joined by `; `.
    pub author: Option<String>,
    /// The day on which it was published, as `2024-05-31`.
    pub published: Option<String>,
    /// The absolute URL in its `<link rel=canonical>`.
    pub canonical_url: Option<String>,
    /// What kind of page it is.
    pub page_type: PageType,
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
    /// Where the page states that licence.
    pub license_source: Option<LicenseSource>,
    /// Whether the page was too large to read to its end.
    pub truncated: bool,
}

/// A part of the main text that begins with a heading, or with a term that has an anchor (`<dt id>`).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// The heading or the term, as plain text.
    pub heading: String,
    /// The fragment that leads to it, without `#` and not percent-encoded.
    pub anchor: Option<String>,
    /// From 1 to 6 for a heading, and [`Section::TERM`] for a term.
    pub level: u8,
    /// Its bytes in [`Extract::text`], from its heading up to the next section of any level.
    pub range: Range<usize>,
}

impl Section {
    /// The level of a definition's term, below that of any heading.
    pub const TERM: u8 = 7;
}

/// How the main text is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextFormat {
    /// A line for each paragraph, list item or table row.
    #[default]
    Plain,
    /// GitHub's Markdown, with TeX between dollar signs.
    Markdown,
}

/// How to read a page.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// How to write the main text.
    pub format: TextFormat,
    /// For a rendered page, the page as it was served. What that withholds is left out too.
    pub served: Option<&'a str>,
    /// Leaves [`Extract::links`] empty, which saves much of the time.
    pub skip_links: bool,
}

/// Reads a page into plain text. Relative links are resolved against `url`.
pub fn extract(html: &str, url: &str) -> Extract {
    extract_with(html, url, &Options::default())
}

/// Reads a page as it was rendered, and leaves out what `data-nosnippet` marks there or in the page as it was served.
pub fn extract_rendered(html: &str, served: &str, url: &str) -> Extract {
    extract_with(html, url, &Options { served: Some(served), ..Options::default() })
}

/// Reads a page as the options say.
pub fn extract_with(html: &str, url: &str, options: &Options<'_>) -> Extract {
    let mut page = parse::parse(html);
    if let Some(served) = options.served.filter(|served| has_nosnippet(served)) {
        unmarked::withhold(&mut page, &parse::parse(served));
    }
    read(page, url, options)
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

fn read(page: Parsed, url: &str, options: &Options<'_>) -> Extract {
    let metadata = Metadata::read(&page.nodes, url);
    let outline = Outline::new(&page.nodes);
    let content = Content::find(&outline, &metadata);
    let headings = content.headings();
    let (text, sections) = content.text(options.format);
    let links = match options.skip_links {
        true => Vec::new(),
        false => links::links(&outline, &content, metadata.base.as_ref()),
    };
    let (license, license_source) = license::of_page(&outline, &metadata).unzip();
    let full_title = metadata.title.or_else(|| headings.first().cloned());
    let headline = headings.first().filter(|it| full_title.iter().any(|title| title.contains(*it)));
    Extract {
        text,
        sections,
        links,
        main_share: content.share(),
        license,
        license_source,
        title: headline.or(full_title.as_ref()).cloned(),
        full_title,
        headings,
        author: metadata.author,
        published: metadata.published,
        canonical_url: metadata.canonical.map(String::from),
        page_type: if metadata.is_article { PageType::Article } else { PageType::Other },
        description: metadata.description,
        mobile_viewport: metadata.mobile_viewport,
        declared_language: metadata.language,
        truncated: page.truncated,
    }
}
