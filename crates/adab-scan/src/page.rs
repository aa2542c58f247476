//! One pass over an HTML document, for its links and signals.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use url::Url;

use crate::landmarks::Landmarks;
use crate::links::{refresh_url, resolve, srcset_urls};
use crate::media_type::{essence, is_xml};
use crate::passages::{MAX_PASSAGES, Passage, PassageReader};
use crate::tokenizer::{Name, Tag, Token, Tokenizer, tag};
use crate::{Limit, Link, LinkKind, Links, MAX_MARKUP_ITEMS, MAX_TITLE_CHARS};
use crate::{broken_meta, charset, paywall, wall};

/// What a page says about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// The encoding that it was read in.
    pub encoding: &'static Encoding,
    /// Whether nothing declared the encoding.
    pub encoding_guessed: bool,
    /// With white space collapsed, and at most [`MAX_TITLE_CHARS`] long.
    pub title: Option<String>,
    /// The first `<base href>`, not resolved.
    pub base: Option<String>,
    /// Links to pages, images, scripts and styles.
    pub links: Links,
    /// The first `<link rel=canonical>`, not resolved.
    pub canonical: Option<String>,
    /// Its text and images, up to [`MAX_PASSAGES`](crate::MAX_PASSAGES) of them.
    pub passages: Vec<Passage>,
    /// Whether it has a script that a browser would run.
    pub has_script: bool,
    /// The `<meta>` tags that may address a crawler.
    pub metas: Vec<Meta>,
    /// A page-level schema.org `isAccessibleForFree` that is false.
    pub paywall: Option<Fact>,
    /// The `href` of each `<link rel=license type=application/rsl+xml>`.
    pub rsl_links: Vec<Fact>,
    /// The text of each `<script type=application/rsl+xml>`.
    pub rsl_inline: Vec<Fact>,
    /// Whether it has more text than any wall, which spares most pages a closer look.
    pub(crate) wordy: bool,
}

impl Page {
    /// What the links of the page at `url` are resolved against.
    pub fn base_url(&self, url: &Url) -> Url {
        let declared = self.base.as_deref().and_then(|href| resolve(url, href, self.encoding));
        declared.filter(Self::may_be_base).unwrap_or_else(|| url.clone())
    }

    /// The start of the text of one of its links.
    pub fn text_of<'a>(&self, link: &Link<'a>) -> Cow<'a, str> {
        htmlize::unescape(self.encoding.output_encoding().decode_without_bom_handling(link.text).0)
    }

    /// Whether scripts are all that it has to show, as with an app's shell or a redirect by script.
    pub fn needs_scripts(&self) -> bool {
        // Enough for a notice that asks the visitor to turn scripts on.
        const FEW_WORDS: u32 = 200;
        const FEW_LINKS: usize = 3;
        self.has_script
            && !self.wordy
            && self.passages.iter().map(|passage| u64::from(passage.word_bytes)).sum::<u64>()
                < FEW_WORDS.into()
            && self.links.iter().filter(|link| link.kind == LinkKind::Page).count() < FEW_LINKS
    }

    /// Whether a `<base>` that leads here counts. The HTML Standard has browsers ignore these two schemes.
    pub fn may_be_base(url: &Url) -> bool {
        !matches!(url.scheme(), "data" | "javascript")
    }
}

/// A `<meta name content>`, or an `http-equiv` one that stands for a rights header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Meta {
    /// In lower case, trimmed.
    pub name: String,
    /// With character references decoded.
    pub content: String,
    /// Counted from 1.
    pub line: u32,
}

/// Something that a page states, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// The statement.
    pub raw: String,
    /// Counted from 1.
    pub line: u32,
}

const RIGHTS_HEADERS: [&str; 6] =
    ["robots", "x-robots-tag", "tdm-reservation", "tdm-policy", "content-signal", "content-usage"];
/// How often a page is read on from the end of a broken meta tag. Each time may cost a pass over the rest of it.
const MAX_REWINDS: usize = 32;
const NOT_CRAWLERS: [&str; 7] =
    ["description", "keywords", "viewport", "generator", "author", "theme-color", "referrer"];

/// Reads an HTML document, in time linear in its length.
///
/// What stands in `<noscript>` counts. What stands in comments, scripts and `<textarea>` does not.
pub fn scan(body: &[u8], content_type: Option<&str>, max_links: usize) -> Result<Page, Limit> {
    scan_with(body, content_type, max_links, MAX_PASSAGES)
}

/// Scans like [`scan`], but saves time by leaving [`Page::passages`] empty.
///
/// [`Page::needs_scripts`] counts the passages, so it is only meaningful after [`scan`].
pub fn scan_signals(
    body: &[u8],
    content_type: Option<&str>,
    max_links: usize,
) -> Result<Page, Limit> {
    scan_with(body, content_type, max_links, 0)
}

fn scan_with(
    body: &[u8],
    content_type: Option<&str>,
    max_links: usize,
    max_passages: usize,
) -> Result<Page, Limit> {
    let (encoding, encoding_guessed) = charset::encoding_of(body, content_type);
    let transcoded = (!encoding.is_ascii_compatible()).then(|| encoding.decode(body).0);
    let html = transcoded.as_deref().map_or(body, str::as_bytes);
    let xml = is_xml(content_type);
    let mut scanner = Scanner {
        html,
        encoding: if transcoded.is_some() { UTF_8 } else { encoding },
        tokens: Tokenizer::new(html, xml),
        max_links,
        counted: (0, 1),
        seen_title: false,
        open_templates: 0,
        rewinds_left: MAX_REWINDS,
        open_link: None,
        landmarks: Landmarks::default(),
        passages: PassageReader::for_page(html.len(), max_passages),
        page: Page {
            encoding,
            encoding_guessed,
            title: None,
            base: None,
            links: Links::for_page(html.len()),
            canonical: None,
            passages: Vec::new(),
            has_script: false,
            metas: Vec::new(),
            paywall: None,
            rsl_links: Vec::new(),
            rsl_inline: Vec::new(),
            wordy: false,
        },
    };
    scanner.run()?;
    if scanner.page.paywall.is_none()
        && let Some((raw, offset)) = paywall::in_microdata(html, xml)?
    {
        scanner.counted = (0, 1);
        scanner.page.paywall = Some(scanner.fact(raw, offset));
    }
    Ok(scanner.page)
}

struct Scanner<'a> {
    html: &'a [u8],
    /// The encoding of `html`, which is not the page's where that had to be transcoded.
    encoding: &'static Encoding,
    tokens: Tokenizer<'a>,
    max_links: usize,
    /// An offset and its line: lines are counted only as far as they are asked for.
    counted: (usize, u32),
    seen_title: bool,
    open_templates: usize,
    rewinds_left: usize,
    /// The index of the link whose text is being read.
    open_link: Option<usize>,
    landmarks: Landmarks,
    passages: PassageReader,
    page: Page,
}

impl<'a> Scanner<'a> {
    fn run(&mut self) -> Result<(), Limit> {
        let mut text_bytes = 0;
        while let Some(token) = self.next_token()? {
            match token {
                Token::Start(start) => self.start_tag(start)?,
                Token::End(name) => self.end_tag(name),
                Token::Text(text) => {
                    let text = text.trim_ascii();
                    if !text.is_empty()
                        && self.open_templates == 0
                        && !self.tokens.in_foreign_content()
                    {
                        text_bytes += text.len();
                        self.text(text);
                    }
                }
            }
        }
        self.page.passages = std::mem::take(&mut self.passages).finish();
        self.page.wordy = text_bytes >= wall::WORDY_BYTES;
        if self.tokens.overflowed { Err(Limit::Markup) } else { Ok(()) }
    }

    #[inline(always)]
    fn text(&mut self, text: &[u8]) {
        self.passages.text(text);
        if let Some(index) = self.open_link {
            self.page.links.add_text(index, text);
        }
    }

    #[inline(always)]
    fn end_tag(&mut self, name: Name) {
        self.passages.tag(name);
        match name {
            tag::A => self.open_link = None,
            tag::TEMPLATE => self.open_templates = self.open_templates.saturating_sub(1),
            _ => self.landmarks.close(name),
        }
    }

    /// A meta tag whose quote is never closed does not end the page.
    #[inline(always)]
    fn next_token(&mut self) -> Result<Option<Token<'a>>, Limit> {
        loop {
            self.tokens.skip_space();
            if let Some(token) = self.tokens.next_with_attributes_of(has_links_or_signals) {
                return Ok(Some(token));
            }
            let Some(offset) = self.tokens.unfinished_tag.take() else { return Ok(None) };
            if self.html[offset..].get(..5).is_some_and(|it| it.eq_ignore_ascii_case(b"<meta")) {
                self.meta_with_bad_quotes(offset)?;
            }
        }
    }

    #[inline(always)]
    fn start_tag(&mut self, start: Tag<'a>) -> Result<(), Limit> {
        let in_document = self.open_templates == 0 && !start.foreign;
        self.passages.tag(start.name);
        match start.name {
            tag::A => self.anchor()?,
            tag::AREA => self.link("href", LinkKind::Page)?,
            tag::FRAME | tag::IFRAME => self.link("src", LinkKind::Page)?,
            tag::IMG => self.image()?,
            tag::SOURCE => self.srcset()?,
            tag::LINK => self.link_element(start)?,
            tag::META => self.meta(start)?,
            tag::SCRIPT => self.script(start)?,
            tag::TEMPLATE if !start.closed => self.open_templates += 1,
            tag::TITLE if in_document && !self.seen_title => self.title(start.text),
            tag::BASE if in_document && self.page.base.is_none() => {
                self.page.base = self.attribute("href").map(|href| href.trim_ascii().to_owned());
            }
            name => self.landmarks.open(name),
        }
        Ok(())
    }

    #[inline]
    fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let text = self.encoding.decode_without_bom_handling(self.tokens.attribute(name)?).0;
        Some(if memchr::memchr(b'&', text.as_bytes()).is_some() {
            htmlize::unescape_attribute(text)
        } else {
            text
        })
    }

    /// Whether the tag's `type` is this one; `""` stands for none.
    fn has_type(&self, media_type: &str) -> bool {
        essence(&self.attribute("type").unwrap_or_default()).eq_ignore_ascii_case(media_type)
    }

    fn fact(&mut self, raw: String, offset: usize) -> Fact {
        let (from, line) = self.counted;
        let breaks = memchr::memchr_iter(b'\n', &self.html[from..offset]).count();
        self.counted = (offset, line.saturating_add(breaks as u32));
        Fact { raw, line: self.counted.1 }
    }

    #[inline]
    fn push(&mut self, href: &str, kind: LinkKind) -> Result<(), Limit> {
        // Only a link to a page has a `rel`, so that a `srcset` never rereads its attributes.
        let nofollow = kind == LinkKind::Page && self.tokens.lists("rel", "nofollow");
        let in_menu = self.landmarks.in_menu();
        self.page.links.push(Link { href, kind, nofollow, in_menu, text: &[] });
        if self.page.links.len() > self.max_links { Err(Limit::Links) } else { Ok(()) }
    }

    #[inline]
    fn link(&mut self, attribute: &str, kind: LinkKind) -> Result<(), Limit> {
        self.attribute(attribute).map_or(Ok(()), |href| self.push(&href, kind))
    }

    #[inline]
    fn anchor(&mut self) -> Result<(), Limit> {
        let index = self.page.links.len();
        self.link("href", LinkKind::Page)?;
        self.open_link = (self.page.links.len() > index).then_some(index);
        Ok(())
    }

    fn image(&mut self) -> Result<(), Limit> {
        if let Some(source) = self.tokens.attribute("src") {
            self.passages.image(source);
        }
        self.link("src", LinkKind::Image)?;
        self.srcset()
    }

    fn srcset(&mut self) -> Result<(), Limit> {
        let Some(srcset) = self.attribute("srcset") else { return Ok(()) };
        srcset_urls(&srcset).try_for_each(|url| self.push(url, LinkKind::Image))
    }

    fn link_element(&mut self, start: Tag<'a>) -> Result<(), Limit> {
        if self.page.canonical.is_none() && self.tokens.lists("rel", "canonical") {
            self.page.canonical = self.attribute("href").map(|href| href.trim_ascii().to_owned());
        }
        let rel = |word| self.tokens.lists("rel", word);
        if rel("stylesheet") {
            self.link("href", LinkKind::Style)
        } else if rel("license") && self.has_type("application/rsl+xml") {
            let Some(href) = self.attribute("href") else { return Ok(()) };
            let fact = self.fact(href.trim_ascii().to_owned(), start.offset);
            push_signal(&mut self.page.rsl_links, fact)
        } else if ["alternate", "next", "prev", "previous", "canonical"].into_iter().any(rel)
            && !rel("icon")
            && ["", "text/html", "application/xhtml+xml"].iter().any(|it| self.has_type(it))
        {
            self.link("href", LinkKind::Page)
        } else {
            Ok(())
        }
    }

    fn meta(&mut self, start: Tag<'a>) -> Result<(), Limit> {
        if self.tokens.lists("http-equiv", "refresh")
            && let Some(url) = self.attribute("content").as_deref().and_then(refresh_url)
        {
            self.push(url, LinkKind::Page)?;
        }
        let name = self.attribute("name");
        let header = self.attribute("http-equiv");
        // Where a quote is missing, the value runs on into the next attribute.
        let may_be_broken = match name.as_deref().or(header.as_deref()) {
            Some(name) => name.split_whitespace().next().is_some_and(may_address_crawlers),
            None => self.tokens.attribute("content").is_some_and(|it| it.contains(&b'=')),
        };
        if may_be_broken && self.meta_with_bad_quotes(start.offset)? {
            return Ok(());
        }
        let name = name.filter(|name| may_address_crawlers(name));
        let header = header.filter(|header| among(&RIGHTS_HEADERS, header));
        for name in name.into_iter().chain(header) {
            let Some(content) = self.attribute("content") else { break };
            let before_markup = content.split(['<', '>']).next().unwrap_or_default();
            self.push_meta(&name, before_markup, start.offset)?;
        }
        Ok(())
    }

    /// Reads the meta tag that the tokenizer has just passed, if its quotes are wrong, and returns whether they are.
    fn meta_with_bad_quotes(&mut self, offset: usize) -> Result<bool, Limit> {
        let written = broken_meta::as_written(&self.html[offset..]);
        let end = offset + written.len();
        let tag = self.encoding.decode_without_bom_handling(written).0;
        if end == self.tokens.offset() && !broken_meta::has_bad_quotes(&tag) {
            return Ok(false);
        }
        let Some((name, content)) = broken_meta::name_and_content(&tag) else { return Ok(false) };
        if !may_address_crawlers(name) {
            return Ok(false);
        }
        self.push_meta(name, content, offset)?;
        // What it swallowed may hold more refusals.
        let plain_name = broken_meta::unquoted(name).to_ascii_lowercase();
        if (among(&RIGHTS_HEADERS, &plain_name) || plain_name.contains("bot"))
            && self.rewinds_left > 0
        {
            self.rewinds_left -= 1;
            self.tokens.rewind(end);
        }
        Ok(true)
    }

    fn push_meta(&mut self, name: &str, content: &str, offset: usize) -> Result<(), Limit> {
        let Fact { raw: content, line } = self.fact(content.to_owned(), offset);
        let name = name.trim().to_ascii_lowercase();
        push_signal(&mut self.page.metas, Meta { name, content, line })
    }

    fn script(&mut self, start: Tag<'a>) -> Result<(), Limit> {
        if self.has_type("application/rsl+xml") {
            let text = self.encoding.decode_without_bom_handling(start.text).0;
            let fact = self.fact(text.trim().to_owned(), start.offset);
            push_signal(&mut self.page.rsl_inline, fact)?;
        } else if self.page.paywall.is_none()
            && self.has_type("application/ld+json")
            && let Some((raw, offset)) = paywall::in_json_ld(start.text, self.encoding)?
        {
            let text_start = self.tokens.offset() - start.text.len();
            self.page.paywall = Some(self.fact(raw, text_start + offset));
        }
        self.page.has_script = self.page.has_script
            || ["", "module", "text/javascript", "application/javascript"]
                .iter()
                .any(|it| self.has_type(it));
        self.link("src", LinkKind::Script)
    }

    fn title(&mut self, text: &'a [u8]) {
        self.seen_title = true;
        let text = crate::title::own_text(text, &mut self.tokens, self.html);
        let text = htmlize::unescape(self.encoding.decode_without_bom_handling(text).0);
        let words = text.split_ascii_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
        let title: String = words.skip(1).take(MAX_TITLE_CHARS).collect();
        self.page.title = Some(title).filter(|title| !title.is_empty());
    }
}

/// The tags whose attributes [`Scanner::start_tag`] reads.
#[inline(always)]
fn has_links_or_signals(name: Name) -> bool {
    use tag::*;
    matches!(name, A | AREA | BASE | FRAME | IFRAME | IMG | LINK | META | SCRIPT | SOURCE)
}

fn among(names: &[&str], name: &str) -> bool {
    names.iter().any(|it| it.eq_ignore_ascii_case(name.trim()))
}

fn may_address_crawlers(name: &str) -> bool {
    !name.contains(':') && !among(&NOT_CRAWLERS, name)
}

fn push_signal<T>(signals: &mut Vec<T>, signal: T) -> Result<(), Limit> {
    signals.push(signal);
    if signals.len() > MAX_MARKUP_ITEMS { Err(Limit::Markup) } else { Ok(()) }
}
