//! Turns a response into text, whatever its media type. Releases and the search index both read through it.

use crate::{Extract, Options, extract_with, has_nosnippet};

/// A response to be read.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The URL that relative links are resolved against.
    pub url: &'a str,
    /// The `Content-Type` header.
    pub content_type: Option<&'a str>,
    /// The body, with content coding undone.
    pub body: &'a [u8],
    /// The page after its scripts ran, if it was rendered. It is in UTF-8, whatever its tags claim.
    pub rendered: Option<&'a [u8]>,
}

impl Source<'_> {
    /// Whether [`Source::read`] may find text. The first few kilobytes of the body are enough to tell.
    pub fn may_have_text(&self) -> bool {
        self.is_document() || self.is_html() || is_plain_text(self.content_type)
    }

    /// Whether it may be a PDF, DOCX or EPUB file. Its first bytes decide, since servers label these as anything.
    pub fn is_document(&self) -> bool {
        self.rendered.is_none() && adab_document::may_be_document(self.body)
    }

    /// Whether it is a web page.
    pub fn is_html(&self) -> bool {
        self.rendered.is_some()
            || (!self.is_document() && adab_scan::is_html(self.content_type, self.body))
    }

    /// Whether the page marks text with `data-nosnippet` or as paid, so that a copy of its bytes would hold what
    /// [`Source::read`] leaves out.
    pub fn withholds_text(&self) -> bool {
        self.is_html()
            && (has_nosnippet(&adab_scan::decode(self.body, self.content_type).text)
                || self.rendered.is_some_and(|page| has_nosnippet(&String::from_utf8_lossy(page))))
    }

    /// What it says, or `None` if it is in no format that has text.
    pub fn read(&self) -> Option<Extract> {
        self.read_with(&Options::default())
    }

    /// As [`Source::read`], in the format that the options ask for.
    pub fn read_with(&self, options: &Options<'_>) -> Option<Extract> {
        if self.is_document() {
            return self.read_document(options);
        }
        if !self.may_have_text() {
            return None;
        }
        let text = adab_scan::decode(self.body, self.content_type).text;
        if self.is_html() {
            return Some(self.read_page(&text, options));
        }
        // Servers label all kinds of files as plain text.
        (!text.contains('\0')).then(|| Extract { text: text.into_owned(), ..Extract::default() })
    }

    fn read_document(&self, options: &Options<'_>) -> Option<Extract> {
        Some(match adab_document::read(self.body)? {
            Ok(document) => {
                let options = Options { whole_body: true, served: None, ..*options };
                let extract = extract_with(&document.html, self.url, &options);
                Extract { truncated: extract.truncated || document.truncated, ..extract }
            }
            Err(cause) => Extract { no_text: Some(cause.reason()), ..Extract::default() },
        })
    }

    fn read_page(&self, served: &str, options: &Options<'_>) -> Extract {
        let rendered = self.rendered.map(String::from_utf8_lossy);
        match &rendered {
            Some(rendered) => {
                extract_with(rendered, self.url, &Options { served: Some(served), ..*options })
            }
            None => extract_with(served, self.url, options),
        }
    }
}

fn is_plain_text(content_type: Option<&str>) -> bool {
    let essence = content_type.unwrap_or_default().split(';').next().unwrap_or_default().trim();
    ["text/plain", "text/markdown"].iter().any(|plain| essence.eq_ignore_ascii_case(plain))
}
