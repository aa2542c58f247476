//! Which responses are HTML.

use crate::charset::first_text;
use crate::tokenizer::{Token, Tokenizer, tag};

/// Whether a response is an HTML or XHTML document.
///
/// The label decides where it names a real type. The first bytes decide where it is missing or
/// unknown (MIME Sniffing Standard 7.1), and also where it is plain text, a byte stream or XML,
/// because a mislabelled page's opt-outs still count.
pub fn is_html(content_type: Option<&str>, body: &[u8]) -> bool {
    let essence = essence(content_type.unwrap_or_default());
    let is_any = |types: &[&str]| types.iter().any(|it| essence.eq_ignore_ascii_case(it));
    if is_any(&["text/html", "application/xhtml+xml", "application/vnd.wap.xhtml+xml"]) {
        return true;
    }
    let says_little = !essence.contains('/')
        || is_any(&["unknown/unknown", "application/unknown", "*/*", "text/plain"])
        || is_any(&["application/octet-stream", "binary/octet-stream"])
        || is_any(&["text/xml", "application/xml"]);
    says_little && begins_like_html(&first_text(body, 4096), essence.ends_with("xml"))
}

/// The type without parameters. Of a repeated header joined by commas, the first.
pub(crate) fn essence(content_type: &str) -> &str {
    content_type.split([';', ',']).next().unwrap_or_default().trim_matches([' ', '\t', '"'])
}

/// Whether the label calls for XML's syntax.
pub(crate) fn is_xml(content_type: Option<&str>) -> bool {
    let essence = essence(content_type.unwrap_or_default()).as_bytes();
    essence.last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b"xml"))
}

fn begins_like_html(text: &str, labelled_xml: bool) -> bool {
    const OPENINGS: [&str; 22] = [
        "!doctype html",
        "html",
        "head",
        "script",
        "iframe",
        "h1",
        "div",
        "font",
        "table",
        "a",
        "style",
        "title",
        "b",
        "body",
        "br",
        "p",
        "meta",
        "link",
        "base",
        "main",
        "article",
        "form",
    ];
    let Some(markup) = text.trim_start().strip_prefix('<') else { return false };
    if labelled_xml || markup.starts_with("?xml") {
        let root = Tokenizer::new(text.as_bytes(), true).find_map(|token| match token {
            Token::Start(root) => Some(root.name),
            _ => None,
        });
        return root == Some(tag::HTML);
    }
    markup.starts_with("!--")
        || OPENINGS.iter().any(|opening| {
            markup.as_bytes().split_at_checked(opening.len()).is_some_and(|(name, rest)| {
                name.eq_ignore_ascii_case(opening.as_bytes())
                    && rest.first().is_some_and(|&next| next == b'>' || next.is_ascii_whitespace())
            })
        })
}
