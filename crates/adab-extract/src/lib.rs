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
//! lines. A page is read no further than its first million elements and pieces of text
//! ([`Extract::truncated`]), and its JSON-LD no further than 4 MiB.

mod block;
mod html;
mod language;
mod license;
mod links;
mod marks;
mod metadata;
mod outline;
mod page_type;
mod repository;
mod select;
mod source;
mod thread;
mod words;
mod write;

use std::ops::Range;

pub use language::{Language, detect_language, language};
pub use license::{License, LicenseSource, license_in_link_header};
pub use links::{Link, WantedLinks};
pub use page_type::PageType;
#[doc(hidden)]
pub use select::training;
pub use source::Source;

use foldhash::HashSet;
use html::paid::PaidParts;
use license::Terms;
use metadata::Metadata;
use outline::Outline;

/// What a page says. No field holds any text from inside `data-nosnippet`, or from a part that is marked as paid.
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
    /// The meta description, else the `og:description`. A page that withholds any text has none.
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
    /// Whether it says "all rights reserved" of itself, or names stricter terms than any licence that it links to.
    /// It then has no `license`, and one that is stated elsewhere, such as in a header, does not hold either.
    pub reserves_rights: bool,
    /// Whether the page was too large to read to its end.
    pub truncated: bool,
    /// Why a document has no text, such as that it is a scan.
    pub no_text: Option<&'static str>,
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
    /// Which of the page's links [`Extract::links`] lists. Resolving all of them takes much of the time.
    pub links: WantedLinks,
    /// Takes all of the body as main text, as suits a document that was converted to HTML.
    pub whole_body: bool,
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
    read(html, url, options, select::main_lines)
}

/// Whether the page may withhold some of its text, with `data-nosnippet` or by marking it as paid in `hasPart`.
pub fn has_nosnippet(html: &str) -> bool {
    html::nosnippet::is_mentioned(html) || !PaidParts::of([html]).is_empty()
}

fn read(
    html: &str,
    url: &str,
    options: &Options<'_>,
    main_lines: impl Fn(&Outline<'_>, &Metadata<'_>, Option<usize>) -> Vec<bool>,
) -> Extract {
    let paid = PaidParts::of([html, options.served.unwrap_or_default()]);
    let may_withhold = !paid.is_empty()
        || html::nosnippet::is_mentioned(html)
        || options.served.is_some_and(html::nosnippet::is_mentioned);
    let filled;
    let mut tree = html::parse(html, &paid);
    if !may_withhold && tree.has_slots() {
        filled = html::slots::fill(html);
        if let Some(filled) = &filled {
            tree = html::parse(filled, &paid);
        }
    }
    if let Some(served) = options.served.filter(|served| has_nosnippet(served)) {
        html::unmarked::withhold(&mut tree, &html::parse(served, &paid));
    }
    let outline = Outline::new(tree);
    let page = Metadata::read(&outline, url);
    let headline = metadata::headline(&outline, &page);
    let mut kept = match options.whole_body {
        true => vec![true; outline.lines.len()],
        false => main_lines(&outline, &page, headline),
    };
    let (text, sections) = write::write(&outline, &page, &mut kept, options.format);
    let headings = headings(&outline, headline.filter(|&line| !kept[line]), &sections);
    let byline =
        if options.whole_body { Vec::new() } else { metadata::byline(&outline, headline, &kept) };
    let terms = license::of_page(&outline, &page, &kept);
    let (license, license_source) = match &terms {
        Terms::Licensed(license, source) => (Some(license.clone()), Some(*source)),
        Terms::Unstated | Terms::Reserved => (None, None),
    };
    Extract {
        title: metadata::title(&outline, &page, headline).or_else(|| headings.first().cloned()),
        author: metadata::author(&outline, &page, &byline),
        published: metadata::published(&outline, &page, &byline),
        page_type: match options.whole_body {
            true => PageType::Other,
            false => page_type::of(&outline, &page, headline, &kept),
        },
        links: match options.links {
            WantedLinks::All => links::links(&outline, &kept, page.base.as_ref(), |_| true),
            WantedLinks::OfHeadings => {
                let headings: HashSet<&str> = headings.iter().map(String::as_str).collect();
                links::links(&outline, &kept, page.base.as_ref(), |text| headings.contains(text))
            }
            WantedLinks::None => Vec::new(),
        },
        main_share: main_share(&outline, &kept),
        full_title: page.title.or_else(|| headings.first().cloned()),
        canonical_url: page.canonical.map(String::from),
        // Publishing systems make the description out of the text, marked parts included.
        description: if may_withhold { None } else { page.description },
        mobile_viewport: page.mobile_viewport,
        declared_language: page.language,
        reserves_rights: matches!(terms, Terms::Reserved),
        truncated: outline.truncated,
        no_text: None,
        text,
        sections,
        headings,
        license,
        license_source,
    }
}

fn headings(outline: &Outline<'_>, headline: Option<usize>, sections: &[Section]) -> Vec<String> {
    let headline = headline.map(|line| outline.heading_text(&outline.lines[line]));
    let others = sections.iter().filter(|section| section.level < Section::TERM);
    headline.into_iter().chain(others.map(|section| section.heading.clone())).collect()
}

fn main_share(outline: &Outline<'_>, kept: &[bool]) -> f32 {
    let all: u32 = outline.lines.iter().map(|line| line.counts.weight).sum();
    outline.kept(kept).map(|line| line.counts.weight).sum::<u32>() as f32 / all.max(1) as f32
}
