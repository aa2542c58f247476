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
    let mut text = unescape(&adab_scan::decode(body, content_type).text, '\\', json_escape);
    text = text.replace("<![CDATA[", " ");
    text = without_tags(&text);
    text = unescape(&text, '&', character_reference);
    text = without_tags(&text);
    Some(unescape(&text, '&', character_reference))
}

/// Replaces each escape that `read` knows. It is given what follows the mark, and returns the length that it used.
fn unescape(text: &str, mark: char, read: fn(&str) -> Option<(char, usize)>) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(mark) {
        let (c, length) = read(after).unwrap_or((mark, 0));
        plain.push_str(before);
        plain.push(c);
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

fn without_tags(text: &str) -> String {
    const INLINE: [&str; 12] =
        ["a", "abbr", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup"];
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let opens_tag = piece.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c));
        let Some((tag, after)) = piece.split_once('>').filter(|_| opens_tag) else {
            plain.extend(["<", piece]);
            continue;
        };
        let name = tag.trim_start_matches('/').split(' ').next().unwrap_or_default();
        plain.extend([if INLINE.contains(&name) { "" } else { "\n" }, after]);
    }
    plain
}
