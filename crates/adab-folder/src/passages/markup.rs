//! Reads the words in files that have no main text, such as feeds and the answers of an API.

/// How much of a file is enough to tell its kind.
const HEAD_BYTES: usize = 2048;

/// Whether it is an RSS, Atom or JSON feed, whatever its label.
pub fn is_feed(content_type: Option<&str>, body: &[u8]) -> bool {
    let label = content_type.unwrap_or_default().to_ascii_lowercase();
    if ["rss+xml", "atom+xml", "feed+json"].iter().any(|feed| label.contains(feed)) {
        return true;
    }
    let head = adab_scan::decode(&body[..body.len().min(HEAD_BYTES)], content_type).text;
    let head = head.trim_start();
    if head.starts_with('{') {
        return head.contains("jsonfeed.org");
    }
    let mut tags = head.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!']));
    let root = tags.next().and_then(|tag| tag.split([' ', '\t', '\r', '\n', '>']).next());
    head.starts_with('<')
        && (matches!(root, Some("rss" | "feed"))
            || (root == Some("rdf:RDF") && head.contains("/rss/")))
}

/// All the words of an HTML, XML, JSON or text file, menus included, or `None` for a binary file.
///
/// Feeds and APIs hold HTML that is escaped inside XML or JSON, so no one parser reaches it. This undoes the
/// escapes and drops the tags, which is exact enough to recognise a passage.
pub fn loose_text(content_type: Option<&str>, body: &[u8]) -> Option<String> {
    let head = adab_scan::decode(&body[..body.len().min(HEAD_BYTES)], content_type).text;
    if head.contains('\0') {
        return None;
    }
    Some(without_markup(&adab_scan::decode(body, content_type).text, Markup::Dropped))
}

/// What becomes of tags and escapes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Markup {
    Dropped,
    /// Their bytes are filled in, so that each word stays at its offset.
    Blanked,
}

impl Markup {
    /// Writes what stands for so many bytes of markup.
    fn replace(self, length: usize, with: Option<char>, plain: &mut String) {
        plain.extend(with);
        if self == Self::Blanked {
            // A control character neither parts two words nor counts as a letter.
            let filler = with.filter(char::is_ascii_whitespace).unwrap_or('\u{1}');
            plain.extend(std::iter::repeat_n(filler, length - with.map_or(0, char::len_utf8)));
        }
    }
}

pub(super) fn without_markup(text: &str, markup: Markup) -> String {
    let mut text = unescape(text, '\\', json_escape, markup);
    text = text.replace("<![CDATA[", "         ");
    // The second round reads the HTML that the first one unescapes.
    for _ in 0..2 {
        text = unescape(&without_tags(&text, markup), '&', character_reference, markup);
    }
    text
}

/// Replaces each escape that `read` knows. It is given what follows the mark, and returns the length that it used.
fn unescape(
    text: &str,
    mark: char,
    read: fn(&str) -> Option<(char, usize)>,
    markup: Markup,
) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(mark) {
        let (c, length) = read(after).unwrap_or((mark, 0));
        plain.push_str(before);
        markup.replace(1 + length, Some(c), &mut plain);
        rest = &after[length..];
    }
    plain + rest
}

fn json_escape(text: &str) -> Option<(char, usize)> {
    match text.as_bytes().first()? {
        b'n' | b'r' | b't' => Some((' ', 1)),
        b'u' => {
            let unit = u32::from_str_radix(text.get(1..5)?, 16).ok()?;
            Some((char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER), 5))
        }
        &byte @ (b'/' | b'"' | b'\\') => Some((byte.into(), 1)),
        _ => None,
    }
}

fn character_reference(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let c = match &text[..end] {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        "nbsp" => ' ',
        name => {
            match name.strip_prefix('#').map(|number| number.split_once(['x', 'X']).ok_or(number)) {
                Some(Ok((_, hex))) => char::from_u32(u32::from_str_radix(hex, 16).ok()?)?,
                Some(Err(decimal)) => char::from_u32(decimal.parse().ok()?)?,
                // Nearly all other names in use stand for punctuation.
                None => '\'',
            }
        }
    };
    Some((c, end + 1))
}

/// A stretch of HTML.
pub(super) enum Piece<'a> {
    /// With its brackets.
    Tag(&'a str),
    Text(&'a str),
}

/// Splits HTML into its tags and what lies between them.
pub(super) fn pieces(html: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = html;
    std::iter::from_fn(move || {
        let (first, after) = rest.as_bytes().split_first()?;
        let opens_tag = *first == b'<'
            && after.first().is_some_and(|it| it.is_ascii_alphabetic() || b"/!?".contains(it));
        let end = match opens_tag {
            true => memchr::memchr2(b'<', b'>', after),
            false => memchr::memchr(b'<', after),
        };
        let is_tag = end.is_some_and(|end| after[end] == b'>');
        let piece;
        (piece, rest) = rest.split_at(1 + end.unwrap_or(after.len()) + usize::from(is_tag));
        Some(if is_tag { Piece::Tag(piece) } else { Piece::Text(piece) })
    })
}

fn without_tags(text: &str, markup: Markup) -> String {
    let mut plain = String::with_capacity(text.len());
    for piece in pieces(text) {
        match piece {
            Piece::Text(text) => plain.push_str(text),
            Piece::Tag(tag) if is_inline(tag) => markup.replace(tag.len(), None, &mut plain),
            Piece::Tag(tag) => markup.replace(tag.len(), Some('\n'), &mut plain),
        }
    }
    plain
}

fn is_inline(tag: &str) -> bool {
    let mut parts = tag.as_bytes().split(|byte| matches!(byte, b'<' | b'/' | b' ' | b'>'));
    matches!(
        parts.find(|name| !name.is_empty()).unwrap_or_default(),
        b"a" | b"abbr"
            | b"b"
            | b"code"
            | b"em"
            | b"i"
            | b"mark"
            | b"small"
            | b"span"
            | b"strong"
            | b"sub"
            | b"sup"
    )
}
