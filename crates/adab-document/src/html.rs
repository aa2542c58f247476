//! Writes the simple page that a document becomes.

use adab_scan::xml::Element;
use quick_xml::escape::escape;

/// What a file states about itself.
#[derive(Default)]
pub(crate) struct Metadata {
    pub title: Option<String>,
    pub authors: Vec<String>,
    pub language: Option<String>,
    pub published: Option<String>,
    pub rights: Option<String>,
}

impl Metadata {
    /// Takes in an element of Dublin Core, which DOCX and EPUB both use. The first of each kind counts.
    pub fn add_dublin_core(&mut self, element: &Element<'_>) {
        let text = element.text().to_owned();
        let field = match element.local_name() {
            _ if text.is_empty() => return,
            "creator" => return self.authors.push(text),
            "title" => &mut self.title,
            "language" => &mut self.language,
            "date" => &mut self.published,
            "rights" => &mut self.rights,
            _ => return,
        };
        field.get_or_insert(text);
    }

    /// The page with this head and body.
    pub fn page(&self, body: &str) -> String {
        let language = escape(self.language.as_deref().unwrap_or_default());
        let mut page = format!("<!doctype html><html lang=\"{language}\"><head>");
        if let Some(title) = &self.title {
            push_element(&mut page, "title", title);
        }
        let authors = self.authors.join("; ");
        let tags = [
            ("author", authors.as_str()),
            ("DC.date", self.published.as_deref().unwrap_or_default()),
            ("DC.rights", self.rights.as_deref().unwrap_or_default()),
        ];
        for (name, content) in tags.into_iter().filter(|(_, content)| !content.is_empty()) {
            page += &format!("<meta name=\"{name}\" content=\"{}\">", escape(content));
        }
        page + "</head><body>" + body + "</body></html>"
    }
}

/// Appends an element that holds only text.
pub(crate) fn push_element(html: &mut String, tag: &str, text: &str) {
    html.extend(["<", tag, ">", &escape(text), "</", tag, ">\n"]);
}
