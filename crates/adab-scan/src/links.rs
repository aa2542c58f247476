//! A page's links, and the URLs that they lead to.

use std::borrow::Cow;

use encoding_rs::{EncoderResult, Encoding, UTF_8};
use url::Url;

/// What a link leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LinkKind {
    /// `a`, `area`, a frame, a meta refresh, or a `link` to another page.
    Page,
    /// `src` or `srcset` of an image.
    Image,
    /// `src` of a script.
    Script,
    /// A style sheet.
    Style,
}

/// One link, as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link<'a> {
    /// Trimmed, with character references decoded; not resolved.
    pub href: &'a str,
    /// What it leads to.
    pub kind: LinkKind,
    /// Whether its `rel` holds `nofollow`.
    pub nofollow: bool,
    /// Whether it stands in the page's navigation, header, footer or sidebar.
    pub in_menu: bool,
    /// The start of its text, as written. [`Page::text_of`](crate::Page::text_of) decodes it.
    pub text: &'a [u8],
}

impl<'a> Link<'a> {
    /// A link to a page that has no element, such as a redirect's.
    pub fn to_page(href: &'a str) -> Self {
        Self { href, kind: LinkKind::Page, nofollow: false, in_menu: false, text: &[] }
    }
}

/// The most bytes that are kept of a link's text.
const LONGEST_TEXT: usize = 96;

/// A page's links in document order, repeats included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Links {
    hrefs: String,
    texts: Vec<u8>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    href_end: usize,
    text_end: usize,
    kind: LinkKind,
    nofollow: bool,
    in_menu: bool,
}

impl Links {
    /// Room for a typical page of this many bytes.
    pub(crate) fn for_page(length: usize) -> Self {
        let links = (length / 256).min(1024);
        Self {
            hrefs: String::with_capacity(links * 32),
            texts: Vec::with_capacity(links * 16),
            entries: Vec::with_capacity(links),
        }
    }

    /// Each link in turn.
    pub fn iter(&self) -> impl Iterator<Item = Link<'_>> {
        let (mut href_start, mut text_start) = (0, 0);
        self.entries.iter().map(move |&Entry { href_end, text_end, kind, nofollow, in_menu }| {
            let href = &self.hrefs[href_start..href_end];
            let text = &self.texts[text_start..text_end];
            href_start = href_end;
            text_start = text_end;
            Link { href, kind, nofollow, in_menu, text }
        })
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Adds the target of a `Refresh` header, which means what its meta tag does.
    pub fn add_refresh_header(&mut self, headers: &http::HeaderMap) {
        let value = headers.get("refresh").map(|value| String::from_utf8_lossy(value.as_bytes()));
        if let Some(href) = value.as_deref().and_then(refresh_url) {
            self.push(Link::to_page(href));
        }
    }

    /// Adds a link, unless it is empty or a `data:` URL.
    pub fn push(&mut self, Link { href, kind, nofollow, in_menu, text }: Link<'_>) {
        let href = href.trim_ascii();
        let is_data = href.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
        if !href.is_empty() && !is_data {
            self.hrefs.push_str(href);
            self.texts.extend_from_slice(text);
            let (href_end, text_end) = (self.hrefs.len(), self.texts.len());
            self.entries.push(Entry { href_end, text_end, kind, nofollow, in_menu });
        }
    }

    /// Adds a word or more to the text of the link at this index. An image within that link has no text of its own.
    #[inline]
    pub(crate) fn add_text(&mut self, index: usize, text: &[u8]) {
        // Markup that never closes its link must not cost time in the square of its images.
        const MOST_IMAGES: usize = 16;
        if self.entries.len() - index > MOST_IMAGES {
            return;
        }
        let start = index.checked_sub(1).map_or(0, |before| self.entries[before].text_end);
        if self.texts.len() - start >= LONGEST_TEXT {
            return;
        }
        if self.texts.len() > start {
            self.texts.push(b' ');
        }
        let room = LONGEST_TEXT - (self.texts.len() - start);
        self.texts.extend_from_slice(&text[..text.len().min(room)]);
        for entry in &mut self.entries[index..] {
            entry.text_end = self.texts.len();
        }
    }
}

/// Resolves a link as the URL Standard says: the path in UTF-8, the query in the page's encoding.
pub fn resolve(base: &Url, href: &str, encoding: &'static Encoding) -> Option<Url> {
    let encoding = encoding.output_encoding();
    if encoding == UTF_8 || href.is_ascii() {
        return base.join(href).ok();
    }
    let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|query| encode_query(query, encoding).into();
    Url::options().base_url(Some(base)).encoding_override(Some(encode)).parse(href).ok()
}

/// A character that the encoding lacks becomes an escaped `&#N;`, which must not split the query.
fn encode_query(mut query: &str, encoding: &'static Encoding) -> Vec<u8> {
    let mut encoder = encoding.new_encoder();
    let mut bytes = Vec::new();
    loop {
        bytes.reserve(query.len() + 16);
        let (result, read) =
            encoder.encode_from_utf8_to_vec_without_replacement(query, &mut bytes, true);
        query = &query[read..];
        match result {
            EncoderResult::InputEmpty => return bytes,
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(missing) => {
                bytes.extend(format!("%26%23{}%3B", u32::from(missing)).bytes());
            }
        }
    }
}

/// The URLs of a `srcset` (HTML Standard 4.8.4.3.10). A URL may itself hold commas.
pub(crate) fn srcset_urls(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|it: char| it == ',' || it.is_ascii_whitespace());
        let url = rest.split_ascii_whitespace().next()?;
        rest = &rest[url.len()..];
        if !url.ends_with(',') {
            rest = rest.split_once(',').map_or("", |(_descriptors, next)| next);
        }
        Some(url.trim_end_matches(','))
    })
}

/// The URL of a refresh such as `5; url='/next'` (HTML Standard 4.2.5.3).
pub(crate) fn refresh_url(content: &str) -> Option<&str> {
    let content = content.trim_ascii_start();
    let rest = content.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    if rest.len() == content.len() || !rest.starts_with([';', ',', ' ', '\t', '\n', '\r']) {
        return None;
    }
    let rest = rest.trim_ascii_start();
    let rest = rest.strip_prefix([';', ',']).unwrap_or(rest).trim_ascii_start();
    let url = match rest.split_once('=') {
        Some((key, url)) if key.trim_ascii().eq_ignore_ascii_case("url") => url.trim_ascii_start(),
        _ => rest,
    };
    match url.chars().next()? {
        quote @ ('"' | '\'') => url[1..].split(quote).next(),
        _ => Some(url),
    }
}
