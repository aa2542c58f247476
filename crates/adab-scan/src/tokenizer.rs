//! The tokenizer of the HTML Standard (13.2.5), for a document that is wholly in memory.
//!
//! It is the crawler's hot path. Unlike the streaming libraries it copies and decodes nothing and
//! jumps over text with `memchr`; tests compare its tags with theirs. It works on the bytes of any
//! ASCII-compatible encoding, since none of them uses `<>/="'` or white space as a trail byte.
//! As in a browser without scripts, the content of `<noscript>` is markup.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32, u8x64};
use memchr::{memchr, memchr2, memmem};

use crate::MAX_MARKUP_ITEMS;

/// A piece of a document. Comments and doctypes are passed over.
#[derive(Clone, Copy, Debug)]
pub enum Token<'a> {
    /// A start tag.
    Start(Tag<'a>),
    /// An end tag.
    End(Name),
    /// Character references are left as they are.
    Text(&'a [u8]),
}

/// A start tag. Its attributes stay in the [`Tokenizer`] until the next token.
#[derive(Clone, Copy, Debug)]
pub struct Tag<'a> {
    /// Its name.
    pub name: Name,
    /// Where its `<` is.
    pub offset: usize,
    /// The content of an element that holds no markup, such as `<script>`; otherwise empty.
    pub text: &'a [u8],
    /// Whether it belongs to SVG or MathML.
    pub foreign: bool,
    /// Whether it ends in `/>` in a place where that closes it.
    pub closed: bool,
}

/// A tag name in lower case, packed so that comparing it is one instruction. Past 8 bytes, names
/// that begin alike and are equally long fall together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(u64);

impl Name {
    /// Packs a name, which may be in any letter case.
    #[inline]
    pub const fn new(name: &[u8]) -> Self {
        let mut packed = 0;
        let mut index = 0;
        while index < name.len() && index < 8 {
            packed = packed << 8 | name[index].to_ascii_lowercase() as u64;
            index += 1;
        }
        Self(if name.len() > 8 { packed << 8 ^ name.len() as u64 | 1 << 63 } else { packed })
    }

    /// Packs the name at these bytes of a document. The usual one, short and in lower case, needs no loop.
    #[inline(always)]
    fn at(html: &[u8], name: Range<usize>) -> Self {
        /// In each byte, the bit that capital letters lack.
        const CASE_BITS: u64 = u64::from_ne_bytes([0x20; 8]);
        if let Some(&word) = html[name.start..].first_chunk()
            && let length @ 1..=8 = name.len()
        {
            let unused_bits = 64 - 8 * length;
            let packed = u64::from_be_bytes(word) >> unused_bits;
            let case_bits = CASE_BITS >> unused_bits;
            if packed & case_bits == case_bits {
                return Self(packed);
            }
        }
        Self::new(&html[name])
    }
}

/// The tag names that this crate looks for.
pub(crate) mod tag {
    macro_rules! names {
        ($($name:ident)*) => {
            $(pub const $name: super::Name = super::Name::new(stringify!($name).as_bytes());)*
        };
    }
    names! {
        A AREA ASIDE B BASE BODY BR BUTTON DESC DIV EMBED FOOTER FOREIGNOBJECT FORM FRAME H1 H2 H3 HR HTML
        I IFRAME IMG INPUT LABEL LI LINK MATH META NAV NOEMBED NOFRAMES NOSCRIPT OPTION P PLAINTEXT
        SCRIPT SELECT SOURCE SPAN STYLE SVG TABLE TEMPLATE TEXTAREA TITLE UL WBR XMP
    }
}

/// An iterator over the tokens of a document.
pub struct Tokenizer<'a> {
    html: &'a [u8],
    at: usize,
    xml: bool,
    attributes: Vec<(&'a [u8], &'a [u8])>,
    /// The open elements that switch between HTML and SVG or MathML, innermost last.
    namespaces: Vec<Name>,
    /// Whether a tag had more than [`MAX_MARKUP_ITEMS`] attributes, so that some were dropped.
    pub overflowed: bool,
    /// Where the start tag begins that the input cut short, as a quote that is never closed does.
    pub unfinished_tag: Option<usize>,
}

impl<'a> Tokenizer<'a> {
    /// With `xml`, CDATA sections and `<script/>` mean what they do in XHTML.
    pub fn new(html: &'a [u8], xml: bool) -> Self {
        let attributes = Vec::with_capacity(16);
        Self {
            html,
            at: 0,
            xml,
            attributes,
            namespaces: Vec::new(),
            overflowed: false,
            unfinished_tag: None,
        }
    }

    /// The names and values of the last start tag's attributes, as they are written.
    #[inline]
    pub fn attributes(&self) -> &[(&'a [u8], &'a [u8])] {
        &self.attributes
    }

    /// The last start tag's first attribute of this lower-case name, undecoded.
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&'a [u8]> {
        let found = self.attributes.iter().find(|it| it.0.eq_ignore_ascii_case(name.as_bytes()));
        found.map(|it| it.1)
    }

    /// Whether that attribute holds `word` in a list separated by white space or commas.
    #[inline]
    pub fn lists(&self, name: &str, word: &str) -> bool {
        self.attribute(name).is_some_and(|list| {
            list.split(|&byte| byte == b',' || byte.is_ascii_whitespace())
                .any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        })
    }

    /// Where the next token begins.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// Goes on from an earlier position.
    pub fn rewind(&mut self, position: usize) {
        self.at = position;
    }

    /// Passes over white space and control characters, or a part of them. Indentation is most of a page's text tokens.
    #[inline(always)]
    pub fn skip_space(&mut self) {
        if let Some(&head @ [..=b' ', ..]) = self.html[self.at..].first_chunk::<32>() {
            let spaces = dispatch!(Level::baseline(), simd => {
                u8x32::load_array(simd, head).simd_le(b' ').to_bitmask()
            });
            self.at += spaces.trailing_ones() as usize;
        }
    }

    /// Whether the position is inside SVG or MathML.
    pub fn in_foreign_content(&self) -> bool {
        matches!(self.namespaces.last(), Some(&(tag::SVG | tag::MATH)))
    }

    /// The first position from `at` whose byte satisfies `stop`. `None` is the end of the input.
    #[inline(always)]
    fn seek(&self, at: usize, stop: impl Fn(u8) -> bool) -> Option<usize> {
        self.html.get(at..)?.iter().position(|&byte| stop(byte)).map(|found| at + found)
    }

    /// As [`Self::seek`], for the end of a name. Its length cannot be foreseen, so its first bytes are tested at once.
    #[inline(always)]
    fn end_of_name(&self, at: usize, classes: u8) -> Option<usize> {
        let letters = self.html.get(at..)?.first_chunk().map_or(0, |&head| {
            let stops = dispatch!(Level::baseline(), simd => {
                let head = u8x16::load_array(simd, head);
                (head.simd_le(b' ') | head.simd_eq(b'/') | (head - b'=').simd_le(1)).to_bitmask()
            });
            (stops | 1 << 16).trailing_zeros() as usize
        });
        self.seek(at + letters, |byte| is(byte, classes))
    }

    /// Reads a tag whose name begins at `start`: the name, and whether it ends in `/>`.
    /// A tag that the input cuts short is no tag.
    #[inline(always)]
    fn read_tag(&mut self, start: usize, is_wanted: impl Fn(Name) -> bool) -> Option<(Name, bool)> {
        let html = self.html;
        self.attributes.clear();
        self.at = html.len();
        let mut at = self.end_of_name(start, SPACE | SLASH | CLOSE)?;
        let name = Name::at(html, start..at);
        if html[at] != b'>' && !is_wanted(name) {
            at = plain_end(html, at).unwrap_or(at);
        }
        while *html.get(at)? != b'>' {
            let gap = at;
            at = self.seek(at, |byte| !is(byte, SPACE | SLASH))?;
            if html[at] == b'>' {
                self.at = at + 1;
                return Some((name, at > gap && html[at - 1] == b'/'));
            }
            let key_end = self.end_of_name(at + 1, SPACE | SLASH | CLOSE | EQUALS)?;
            let key = &html[at..key_end];
            let (value, end) = self.value_after(key_end)?;
            at = end;
            if self.attributes.len() < MAX_MARKUP_ITEMS {
                self.attributes.push((key, value));
            } else {
                self.overflowed = true;
            }
        }
        self.at = at + 1;
        Some((name, false))
    }

    /// The value of the attribute whose name ends at `at`, and where the attribute ends.
    #[inline(always)]
    fn value_after(&self, at: usize) -> Option<(&'a [u8], usize)> {
        let html = self.html;
        let in_quotes = |quote, start| {
            let end = find_near(quote, html, start)?;
            Some((&html[start..end], end + 1))
        };
        // Nearly every value is written so.
        if html[at..].starts_with(b"=\"") {
            return in_quotes(b'"', at + 2);
        }
        let at = self.seek(at, |byte| !is(byte, SPACE))?;
        if html[at] != b'=' {
            return Some((&[], at));
        }
        let start = self.seek(at + 1, |byte| !is(byte, SPACE))?;
        if let quote @ (b'"' | b'\'') = html[start] {
            return in_quotes(quote, start + 1);
        }
        let end = self.seek(start, |byte| is(byte, SPACE | CLOSE))?;
        Some((&html[start..end], end))
    }

    /// Does the part of tree construction (13.2.6) that decides how the tokenizer goes on.
    #[inline(always)]
    fn open(&mut self, name: Name, offset: usize, slash: bool) -> Tag<'a> {
        use tag::*;
        let mut foreign = self.in_foreign_content();
        if foreign
            && matches!(
                name,
                B | BODY | BR | DIV | H1 | H2 | H3 | I | IMG | LI | META | P | SPAN | TABLE | UL
            )
        {
            while self.in_foreign_content() {
                self.namespaces.pop();
            }
            foreign = false;
        }
        foreign |= matches!(name, SVG | MATH);
        let closed = slash && (foreign || self.xml);
        let mut text: &[u8] = &[];
        match name {
            _ if closed => {}
            SVG | MATH | FOREIGNOBJECT | DESC | TITLE if foreign => self.namespaces.push(name),
            _ if foreign => {}
            SCRIPT | STYLE | TITLE | TEXTAREA | XMP | IFRAME | NOEMBED | NOFRAMES | PLAINTEXT => {
                let rest = &self.html[self.at..];
                let length = match name {
                    SCRIPT if !self.xml => script_length(rest),
                    PLAINTEXT => None,
                    _ => text_length(rest, name),
                };
                text = &rest[..length.unwrap_or(rest.len())];
                self.at += text.len();
            }
            _ => {}
        }
        Tag { name, offset, text, foreign, closed }
    }

    fn close(&mut self, name: Name) {
        // Looking a few levels up mends an unclosed <desc> and keeps the time linear.
        if let Some(up) = self.namespaces.iter().rev().take(4).position(|&open| open == name) {
            self.namespaces.truncate(self.namespaces.len() - 1 - up);
        }
    }

    /// Passes over a comment, a doctype or the like. A CDATA section gives its text.
    fn declaration(&mut self) -> Option<&'a [u8]> {
        let rest = &self.html[self.at..];
        if let Some(data) = rest.strip_prefix(b"<![CDATA[")
            && (self.xml || self.in_foreign_content())
        {
            let length = memmem::find(data, b"]]>").unwrap_or(data.len());
            self.at += rest.len().min(b"<![CDATA[]]>".len() + length);
            return Some(&data[..length]);
        }
        let is_comment = rest.starts_with(b"<!--");
        let end = memchr::memchr_iter(b'>', rest).find(|&end| {
            !is_comment || rest[..end].ends_with(b"--") || rest[4..end].ends_with(b"--!")
        });
        self.at += end.map_or(rest.len(), |end| end + 1);
        None
    }

    /// The next token. Only a tag whose name `is_wanted` is sure to have its attributes read.
    #[inline(always)]
    pub fn next_with_attributes_of(
        &mut self,
        is_wanted: impl Fn(Name) -> bool,
    ) -> Option<Token<'a>> {
        loop {
            let start = self.at;
            match self.html[start..] {
                [] => return None,
                [b'<', letter, ..] if letter.is_ascii_alphabetic() => {
                    let Some((name, slash)) = self.read_tag(start + 1, is_wanted) else {
                        self.unfinished_tag = Some(start);
                        return None;
                    };
                    return Some(Token::Start(self.open(name, start, slash)));
                }
                [b'<', b'/', letter, ..] if letter.is_ascii_alphabetic() => {
                    let (name, _) = self.read_tag(start + 2, |_| true)?;
                    self.close(name);
                    return Some(Token::End(name));
                }
                [b'<', b'!' | b'?', ..] | [b'<', b'/', _, ..] => {
                    if let Some(text) = self.declaration() {
                        return Some(Token::Text(text));
                    }
                }
                _ => {
                    self.at = find_near(b'<', self.html, start + 1).unwrap_or(self.html.len());
                    return Some(Token::Text(&self.html[start..self.at]));
                }
            }
        }
    }
}

impl<'a> Iterator for Tokenizer<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        self.next_with_attributes_of(|_| true)
    }
}

const SPACE: u8 = 1;
const SLASH: u8 = 2;
const CLOSE: u8 = 4;
const EQUALS: u8 = 8;

#[inline(always)]
fn is(byte: u8, classes: u8) -> bool {
    const CLASSES: [u8; 256] = {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < 128 {
            table[byte as usize] = match byte {
                b'\t' | b'\n' | b'\x0c' | b'\r' | b' ' => SPACE,
                b'/' => SLASH,
                b'>' => CLOSE,
                b'=' => EQUALS,
                _ => 0u8,
            };
            byte += 1u8;
        }
        table
    };
    CLASSES[usize::from(byte)] & classes != 0
}

#[inline(always)]
fn ends_name(byte: u8) -> bool {
    is(byte, SPACE | SLASH | CLOSE)
}

/// `memchr` from `at`, for a byte that is usually near: 64 bytes are tried without a call.
#[inline(always)]
fn find_near(byte: u8, html: &[u8], at: usize) -> Option<usize> {
    let rest = &html[at..];
    if let Some(&head) = rest.first_chunk() {
        let found = dispatch!(Level::baseline(), simd => {
            u8x64::load_array(simd, head).simd_eq(byte).to_bitmask()
        });
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize);
        }
    }
    memchr(byte, rest).map(|found| at + found)
}

/// The `>` that ends a tag, where that can be told without reading its attributes from `at` on. A `>` is within a
/// value only if the last single or double quote before it follows a `=`, perhaps after white space.
#[inline(always)]
fn plain_end(html: &[u8], at: usize) -> Option<usize> {
    let rest = &html[at..];
    let head = *rest.first_chunk()?;
    let near = dispatch!(Level::baseline(), simd => {
        let head = u8x64::load_array(simd, head);
        (head.simd_eq(b'>') | head.simd_eq(b'\'')).to_bitmask()
    });
    let end = match near {
        0 => memchr2(b'>', b'\'', rest)?,
        _ => near.trailing_zeros() as usize,
    };
    matches!(rest[..=end], [.., before, b'"', b'>'] if !is(before, SPACE | EQUALS))
        .then_some(at + end)
}

/// Whether `text` begins with the whole tag name `name`.
fn begins_with_name(text: &[u8], name: Name) -> bool {
    let length = text.iter().take(9).position(|&byte| !byte.is_ascii_alphabetic());
    length.is_some_and(|length| ends_name(text[length]) && Name::new(&text[..length]) == name)
}

/// The length of raw text up to its end tag.
fn text_length(text: &[u8], name: Name) -> Option<usize> {
    memchr::memchr_iter(b'<', text)
        .find(|&at| text[at + 1..].strip_prefix(b"/").is_some_and(|it| begins_with_name(it, name)))
}

/// The length of a script, in which `<!-- <script>` hides the next `</script>`.
fn script_length(text: &[u8]) -> Option<usize> {
    let (mut escaped, mut doubly) = (false, false);
    let mut at = 0;
    loop {
        at += if escaped { memchr2(b'<', b'>', &text[at..]) } else { memchr(b'<', &text[at..]) }?;
        match &text[at..] {
            [b'>', ..] if text[..at].ends_with(b"--") => (escaped, doubly) = (false, false),
            [b'<', b'!', b'-', b'-', ..] => escaped = true,
            [b'<', b'/', rest @ ..] if begins_with_name(rest, tag::SCRIPT) => {
                if !doubly {
                    return Some(at);
                }
                doubly = false;
            }
            [b'<', rest @ ..] if escaped && begins_with_name(rest, tag::SCRIPT) => doubly = true,
            _ => {}
        }
        at += 1;
    }
}
