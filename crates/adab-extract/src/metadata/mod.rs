//! What a page says about itself: in `<title>`, `<meta>`, `<link>` and JSON-LD, and in its headline and byline.

mod author;
mod date;
mod json_ld;
mod title;

pub(crate) use author::author;
pub(crate) use date::{published, tells_when};
pub(crate) use title::{headline, title};

use url::Url;

use crate::block::contains_ignoring_case;
use crate::html::tree::{Element, Tree, Within};
use crate::html::{Attr, Tag};
use crate::marks::Marks;
use crate::outline::{Line, Outline};
use crate::thread::{self, Thread};
use crate::words::{squeeze, unescape};

/// Longer titles, descriptions and addresses are cut or ignored.
pub(crate) const MAX_VALUE_BYTES: usize = 8 << 10;
/// How many authors, dates or licences are kept of those that a page states.
const MAX_STATEMENTS: usize = 100;

#[derive(Default)]
pub(crate) struct Metadata<'a> {
    pub url: Option<Url>,
    pub base: Option<Url>,
    pub canonical: Option<Url>,
    pub title: Option<String>,
    /// The `og:title`.
    pub shared_title: Option<String>,
    pub site_name: Option<String>,
    pub description: Option<String>,
    pub language: Option<String>,
    pub generator: String,
    pub body_classes: &'a str,
    pub mobile_viewport: bool,
    /// Whether it calls itself a news article or a blog post.
    pub is_article: bool,
    pub is_news: bool,
    pub is_forum: bool,
    pub thread: Thread,
    pub is_product: bool,
    /// The schema.org types of the things that stand for the page.
    pub types: Vec<String>,
    /// The authors in JSON-LD.
    pub authors: Vec<String>,
    pub meta_authors: Vec<String>,
    /// The dates of publication as they were written, the most trusted first.
    pub dates: Vec<String>,
    /// The licences stated for the page as a whole, as they were written.
    pub licenses: Vec<String>,
    /// Statements of rights in words, such as `DC.Rights`.
    pub rights: Vec<String>,
}

impl<'a> Metadata<'a> {
    pub fn read(tree: &Outline<'a>, url: &str) -> Self {
        let mut page = Metadata { url: Url::parse(url).ok(), ..Default::default() };
        page.title = tree.title.and_then(|title| tidy(&unescape(cut(title))));
        json_ld::read(&tree.json_ld, &mut page);
        let mut fallbacks = Fallbacks::default();
        for element in &tree.elements {
            match element.tag {
                Tag::Html => page.language = tree.raw(element, Attr::Lang).and_then(tidy),
                Tag::Body => {
                    page.body_classes = cut(tree.raw(element, Attr::Class).unwrap_or_default())
                }
                Tag::Base if page.base.is_none() => {
                    let declared = tree
                        .attribute(element, Attr::Href)
                        .and_then(|href| page.url.as_ref()?.join(&href).ok());
                    page.base = declared.filter(|base| {
                        adab_scan::Page::may_be_base(base) && base.as_str().len() < MAX_VALUE_BYTES
                    });
                }
                Tag::Link => page.read_link(tree, element),
                Tag::Meta => page.read_meta(tree, element, &mut fallbacks),
                _ => page.read_microdata(tree, element),
            }
        }
        page.base = page.base.or_else(|| page.url.clone());
        page.title = page.title.or_else(|| page.shared_title.clone());
        page.description = page.description.or(fallbacks.description);
        page.language = page.language.or(fallbacks.language);
        page.dates.append(&mut fallbacks.dates);
        if let Some(thread) = Thread::find(tree, &page) {
            (page.is_forum, page.thread) = (true, thread);
        }
        page.is_product |= page.has_type(&["Product", "ProductGroup"]);
        page.is_article |= page.has_type(&["NewsArticle", "BlogPosting"])
            || (page.has_type(&["Article"]) && !page.has_type(&["TechArticle"]));
        page.is_article &= !page.is_forum;
        page.is_news = page.is_article && (page.is_news || page.has_type(&["NewsArticle"]));
        page
    }

    /// Whether one of its types ends in one of these names.
    pub fn has_type(&self, names: &[&str]) -> bool {
        self.types.iter().any(|kind| names.iter().any(|name| kind.ends_with(name)))
    }

    pub fn has_body_class(&self, names: &[&str]) -> bool {
        self.body_classes.split_ascii_whitespace().any(|class| names.contains(&class))
    }

    /// Whether its generator, its type or its address is that of documentation.
    pub fn is_manual(&self) -> bool {
        const GENERATORS: [&str; 12] = [
            "sphinx",
            "docutils",
            "mkdocs",
            "docusaurus",
            "rustdoc",
            "mdbook",
            "docbook",
            "publican",
            "doxygen",
            "vitepress",
            "mediawiki",
            "dokuwiki",
        ];

        const FOLDERS: [&str; 7] =
            ["docs", "doc", "documentation", "manual", "reference", "wiki", "api"];
        let is_in_manual = |url: &Url| {
            let subdomain = url.host_str().and_then(|host| host.split('.').next());
            url.path().split('/').chain(subdomain).any(|part| FOLDERS.contains(&part))
        };
        GENERATORS.iter().any(|name| self.generator.contains(name))
            || self.has_type(&["TechArticle", "APIReference"])
            || self.url.as_ref().is_some_and(is_in_manual)
    }

    /// Whether a line is a heading that links to another page of the site, other than a member's.
    pub fn heads_a_teaser(&self, outline: &Outline<'_>, line: &Line) -> bool {
        if !line.within.contains(Within::HEADING | Within::LINK) {
            return false;
        }
        let Some(link) = outline.closest(outline.runs[line.runs.start].element, Tag::A) else {
            return false;
        };
        let href = outline.raw(&outline.elements[link], Attr::Href).unwrap_or("#");
        let url = self.url.as_ref();
        let is_here =
            href.contains('#') || url.is_some_and(|url| href == url.as_str() || href == url.path());
        let is_in_site = !href.contains("//")
            || url.and_then(Url::host_str).is_some_and(|host| href.contains(host));
        !is_here && is_in_site && !thread::names_member(outline, &outline.elements[link])
    }

    fn read_link(&mut self, tree: &Tree<'_>, link: &Element) {
        if is_license_link(tree, link) {
            add(&mut self.licenses, &tree.attribute(link, Attr::Href).unwrap_or_default());
        } else if self.canonical.is_none() && tree.lists(link, Attr::Rel, "canonical") {
            let href = tree
                .attribute(link, Attr::Href)
                .filter(|href| (1..MAX_VALUE_BYTES).contains(&href.len()));
            self.canonical =
                href.and_then(|href| resolve(self.base.as_ref().or(self.url.as_ref()), &href));
        }
    }

    fn read_meta(&mut self, tree: &Tree<'_>, meta: &Element, fallbacks: &mut Fallbacks) {
        let content =
            || htmlize::unescape_attribute(cut(tree.raw(meta, Attr::Content).unwrap_or_default()));
        let fill = |slot: &mut Option<String>| *slot = slot.take().or_else(|| tidy(&content()));
        let name = [Attr::Name, Attr::Property, Attr::HttpEquiv, Attr::Itemprop]
            .into_iter()
            .find_map(|key| tree.raw(meta, key));
        match name.unwrap_or_default().trim().to_ascii_lowercase().as_str() {
            "description" if !meta.has(Attr::Itemprop) || meta.has(Attr::Name) => {
                fill(&mut self.description)
            }
            "og:description" => fill(&mut fallbacks.description),
            "og:title" => fill(&mut self.shared_title),
            "og:site_name" => self.site_name = tidy(&content()).or(self.site_name.take()),
            "application-name" => fill(&mut self.site_name),
            "content-language" | "og:locale" | "dc.language" => fill(&mut fallbacks.language),
            "generator" if self.generator.len() < MAX_VALUE_BYTES => {
                self.generator += &content().to_ascii_lowercase()
            }
            "news_keywords" => self.is_news = true,
            "viewport" => self.mobile_viewport |= fits_a_phone(&content()),
            "og:type" => {
                self.is_article |= contains_ignoring_case(&content(), "article");
                self.is_product |= content().ends_with("product");
            }
            "article:published_time" => {
                self.is_article = true;
                add(&mut self.dates, &content());
            }
            "datepublished"
            | "date"
            | "pubdate"
            | "publishdate"
            | "publish_date"
            | "publish-date"
            | "published_time"
            | "og:published_time"
            | "og:article:published_time"
            | "article:published"
            | "dc.date"
            | "dc.date.issued"
            | "dcterms.date"
            | "dcterms.issued"
            | "dcterms.created"
            | "citation_publication_date"
            | "citation_date"
            | "parsely-pub-date"
            | "sailthru.date" => add(&mut fallbacks.dates, &content()),
            "author" | "article:author" | "citation_author" | "dc.creator" | "dcterms.creator"
            | "parsely-author" | "sailthru.author" | "byl" => {
                add(&mut self.meta_authors, &content())
            }
            "twitter:label1" => fallbacks.names_author = content() == "Written by",
            "twitter:data1" if fallbacks.names_author => add(&mut self.meta_authors, &content()),
            "dcterms.license" | "dc.license" | "license" | "dc.rights" | "dcterms.rights"
            | "dc.rights.license" | "copyright" | "rights" => add(&mut self.rights, &content()),
            _ => {}
        }
    }

    fn read_microdata(&mut self, tree: &Tree<'_>, element: &Element) {
        if element.marks.intersects(Marks::POST_BODY) {
            self.is_article |= tree.lists(element, Attr::Itemprop, "articleBody");
        } else if element.marks.intersects(Marks::ARTICLE_TAG | Marks::POST) {
            self.is_article |= tree.classes(element).any(|class| class == "hentry");
        }
        if let Some(kind) = tree.raw(element, Attr::Itemtype) {
            self.is_news |= kind.ends_with("NewsArticle");
            self.is_forum |= kind.ends_with("/DiscussionForumPosting") || kind.ends_with("/QAPage");
        }
    }
}

/// The lines where a byline may be, the likeliest first: those after the headline or at the start of the text, and a few before.
pub(crate) fn byline<'a>(
    outline: &'a Outline<'_>,
    headline: Option<usize>,
    kept: &[bool],
) -> Vec<&'a Line> {
    let first_prose =
        outline.lines.iter().zip(kept).position(|(line, &kept)| kept && line.is_prose());
    let Some(top) = headline.or(first_prose) else { return Vec::new() };
    let text = first_prose.filter(|&line| line > top && line < top + 60).unwrap_or(top);
    let after = &outline.lines[top + 1..(text + 10).min(outline.lines.len())];
    after.iter().chain(outline.lines[..top].iter().rev().take(6)).collect()
}

/// What counts only where the page has nothing better.
#[derive(Default)]
struct Fallbacks {
    description: Option<String>,
    language: Option<String>,
    dates: Vec<String>,
    /// Whether the first label of the Twitter card is that of the author.
    names_author: bool,
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_VALUE_BYTES)]
}

fn tidy(text: &str) -> Option<String> {
    Some(squeeze(cut(text))).filter(|text| !text.is_empty())
}

fn add(statements: &mut Vec<String>, text: &str) {
    if statements.len() < MAX_STATEMENTS {
        statements.extend(tidy(text).filter(|text| !statements.contains(text)));
    }
}

fn fits_a_phone(viewport: &str) -> bool {
    let viewport = viewport.to_ascii_lowercase().replace(' ', "");
    viewport.contains("width=device-width")
        || (viewport.contains("initial-scale=1") && !viewport.contains("width="))
}

/// An RSL document is a set of terms for crawlers, and no licence that the text could be published under.
pub(crate) fn is_license_link(tree: &Tree<'_>, link: &Element) -> bool {
    tree.lists(link, Attr::Rel, "license") && !tree.raw(link, Attr::Type).is_some_and(is_rsl)
}

pub(crate) fn is_rsl(media_type: &str) -> bool {
    contains_ignoring_case(media_type, "rsl+xml")
}

/// An HTTP or HTTPS URL, without any credentials.
pub(crate) fn resolve(base: Option<&Url>, href: &str) -> Option<Url> {
    let mut url = Url::options()
        .base_url(base)
        .parse(href)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))?;
    if !url.username().is_empty() || url.password().is_some() {
        url.set_password(None).and_then(|()| url.set_username("")).ok()?;
    }
    Some(url)
}
