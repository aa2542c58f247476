//! What a page says about itself in `<title>`, `<meta>`, `<link>` and JSON-LD.

use serde_json::Value;
use url::Url;

use crate::nosnippet;
use crate::outline::push_words;
use crate::tree::Node;

#[derive(Default)]
pub(crate) struct Metadata {
    pub url: Option<Url>,
    pub base: Option<Url>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub author: Option<String>,
    pub published: Option<String>,
    pub canonical: Option<Url>,
    pub language: Option<String>,
    pub mobile_viewport: bool,
    /// Whether it calls itself a news article or a blog post.
    pub is_article: bool,
    /// The licences stated for the page as a whole, as they were written.
    pub licenses: Vec<String>,
}

impl Metadata {
    pub fn read(nodes: &[Node], url: &str) -> Self {
        let mut page = Metadata { url: Url::parse(url).ok(), ..Default::default() };
        let (mut og_title, mut og_description, mut meta_language) = (None, None, None);
        for node in nodes.iter().filter(|node| node.is_html()) {
            // Asked only of the few nodes whose text is wanted.
            let may_show = || {
                let mut lineage =
                    std::iter::successors(Some(node), |node| node.parent.map(|at| &nodes[at]));
                lineage.all(|node| node.attribute(nosnippet::ATTRIBUTE).is_none())
            };
            let fill = |slot: &mut Option<String>, text: &str| {
                if slot.is_none() && !text.trim().is_empty() && may_show() {
                    push_words(slot.insert(String::new()), text);
                }
            };
            let content = node.attribute("content").unwrap_or_default();
            match &**node.tag() {
                "html" => {
                    page.language = node
                        .attribute("lang")
                        .or(node.attribute("xml:lang"))
                        .map(str::trim)
                        .filter(|tag| !tag.is_empty())
                        .map(str::to_owned)
                }
                "title" => fill(&mut page.title, &text_in(nodes, node)),
                "base" if page.base.is_none() => {
                    page.base =
                        node.attribute("href").and_then(|href| resolve(page.url.as_ref(), href))
                }
                "link" if is_license_link(node) => {
                    page.licenses.extend(node.attribute("href").map(str::to_owned))
                }
                "link" if node.lists("rel", "canonical") => {
                    page.canonical =
                        node.attribute("href").and_then(|href| resolve(page.url.as_ref(), href))
                }
                "script" if node.first_child.is_some() => {
                    let json = text_in(nodes, node).replace(['\n', '\t'], " ");
                    page.read_json_ld(&serde_json::from_str(&json).unwrap_or_default());
                }
                "meta" => {
                    let name = ["name", "property", "http-equiv"]
                        .into_iter()
                        .find_map(|key| node.attribute(key));
                    match name.unwrap_or_default().trim().to_ascii_lowercase().as_str() {
                        "description" => fill(&mut page.description, content),
                        "og:description" => fill(&mut og_description, content),
                        "og:title" => fill(&mut og_title, content),
                        "content-language" | "og:locale" | "dc.language" => {
                            fill(&mut meta_language, content)
                        }
                        "viewport" => page.mobile_viewport |= fits_a_phone(content),
                        "og:type" => {
                            page.is_article |= content.to_ascii_lowercase().contains("article")
                        }
                        "author" => fill(&mut page.author, content),
                        "article:published_time" => {
                            page.is_article = true;
                            let day = content
                                .get(..10)
                                .filter(|day| day.split('-').map(str::len).eq([4, 2, 2]));
                            page.published = day.map(str::to_owned);
                        }
                        _ => {}
                    }
                }
                _ => {
                    page.is_article |=
                        node.lists("itemprop", "articleBody") || node.lists("class", "hentry")
                }
            }
        }
        Metadata {
            base: page.base.or_else(|| page.url.clone()),
            title: page.title.or(og_title),
            description: page.description.or(og_description),
            language: page.language.or(meta_language),
            ..page
        }
    }

    /// Reads the things that stand for the page. The JSON parser bounds the depth.
    fn read_json_ld(&mut self, value: &Value) {
        for thing in each(value).iter().filter(|thing| thing.is_object()) {
            let is = |kinds: &[&str]| {
                each(&thing["@type"])
                    .iter()
                    .filter_map(Value::as_str)
                    .any(|name| kinds.iter().any(|kind| name.ends_with(kind)))
            };
            self.is_article |=
                is(&["NewsArticle", "BlogPosting"]) || (is(&["Article"]) && !is(&["TechArticle"]));
            // The licence of a picture, a program or a data set is not that of the page that presents it.
            if !is(&[
                "Object",
                "Photograph",
                "Artwork",
                "Recording",
                "Dataset",
                "DataDownload",
                "SourceCode",
                "Application",
            ]) {
                let named = each(&thing["license"]).iter().filter_map(|license| {
                    [license, &license["url"], &license["@id"]].into_iter().find_map(Value::as_str)
                });
                self.licenses.extend(named.map(str::to_owned));
            }
            self.read_json_ld(&thing["@graph"]);
            self.read_json_ld(&thing["mainEntity"]);
        }
    }
}

/// JSON-LD lets any value be an array of values.
fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn text_in(nodes: &[Node], node: &Node) -> String {
    std::iter::successors(node.first_child, |&at| nodes[at].next)
        .map(|at| &*nodes[at].text)
        .collect()
}

fn fits_a_phone(viewport: &str) -> bool {
    let viewport = viewport.to_ascii_lowercase().replace(' ', "");
    viewport.contains("width=device-width")
        || (viewport.contains("initial-scale=1") && !viewport.contains("width="))
}

/// An RSL document is a set of terms for crawlers, and no licence that the text could be published under.
pub(crate) fn is_license_link(node: &Node) -> bool {
    node.lists("rel", "license") && !node.attribute("type").is_some_and(is_rsl)
}

pub(crate) fn is_rsl(media_type: &str) -> bool {
    media_type.to_ascii_lowercase().contains("rsl+xml")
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
