//! What a crawl or a client hands to its caller for each URL.

use adab_extract::{Extract, Source, TextFormat, WantedLinks};
use adab_folder::{Line, Reading};
use adab_policy::signals::{Directives, content_type};
use adab_policy::{Policy, Purpose};
use bytes::Bytes;
use http::HeaderMap;

/// A URL's decision, and as much of its response as the decision allows.
#[derive(Clone, Debug)]
pub struct Fetched {
    /// The last request's line, or the refusal.
    pub line: Line,
    /// The response's headers, without cookies.
    pub headers: HeaderMap,
    /// The body with its content coding undone, only where the decision is `fetch`. An audit gets every body.
    pub body: Option<Bytes>,
    /// The page after its scripts ran, where it was rendered and the decision is `fetch`.
    pub rendered: Option<String>,
    /// The most characters of its text that the site lets search results and answers show (U8).
    pub snippet_limit: Option<usize>,
    /// The lines of the redirects on the way. A crawl yields each of those by itself.
    pub redirects: Vec<Line>,
}

impl Fetched {
    pub(crate) fn new(
        line: Line,
        headers: HeaderMap,
        body: Option<Bytes>,
        policy: &Policy,
    ) -> Self {
        let snippet_limit = match policy.purpose {
            Purpose::Train => None,
            Purpose::Search | Purpose::AiInput => {
                Directives::read(&line.signals, policy.identity.token(), line.time).max_snippet
            }
        };
        Self { line, headers, body, rendered: None, snippet_limit, redirects: Vec::new() }
    }

    /// What the page or document says, within its snippet limit. The error is why it has no text, where it was
    /// received and may be used.
    pub fn read(&self, format: TextFormat) -> Result<Extract, Option<&'static str>> {
        let source = Source {
            url: &self.line.url,
            content_type: content_type(&self.headers),
            body: self.body.as_ref().ok_or(None)?,
            rendered: self.rendered.as_deref().map(str::as_bytes),
        };
        // Markup would use up a limited page's few characters.
        let format = if self.snippet_limit.is_some() { TextFormat::Plain } else { format };
        let options =
            adab_extract::Options { format, links: WantedLinks::None, ..Default::default() };
        let extract = Reading::of_message(&source, &self.headers, &options)
            .extract
            .ok_or(Some("the file is of a kind that has no text"))?;
        if extract.no_text.is_some() {
            return Err(extract.no_text);
        }
        Ok(match self.snippet_limit {
            Some(limit) => self.within(limit, extract),
            None => extract,
        })
    }

    /// Only the start of the text. A heading that stands in for a title is text too.
    fn within(&self, limit: usize, page: Extract) -> Extract {
        let cut = |text: &str| text.chars().take(limit).collect::<String>();
        let Extract { text, title, author, published, license, .. } = page;
        let title = if self.line.title.is_some() { title } else { title.as_deref().map(cut) };
        Extract { text: cut(&text), title, author, published, license, ..Extract::default() }
    }
}
