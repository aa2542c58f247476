//! A title that lacks its end tag swallows the page. Here it ends at the first tag instead, so that the page's text stays
//! out of it and the opt-outs after it are still seen.

use crate::tokenizer::{Token, Tokenizer, tag};

/// The title that was just read as `text`, without any markup that it swallowed. The tokenizer goes on from there.
pub fn own_text<'a>(text: &'a [u8], tokens: &mut Tokenizer<'a>, html: &[u8]) -> &'a [u8] {
    let swallows =
        |tag: &str| text.windows(tag.len()).any(|it| it.eq_ignore_ascii_case(tag.as_bytes()));
    let is_unclosed =
        tokens.offset() == html.len() || ["</head>", "<body", "<title"].into_iter().any(swallows);
    let end = memchr::memchr(b'<', text).filter(|_| is_unclosed).unwrap_or(text.len());
    tokens.rewind(tokens.offset() - text.len() + end);
    &text[..end]
}

/// The page with the end tag that its title lacks, if it does, for a parser that follows the HTML Standard.
pub fn close_title(html: &[u8]) -> Option<Vec<u8>> {
    let mut tokens = Tokenizer::new(html, html.starts_with(b"<?xml"));
    let text = tokens.find_map(|token| match token {
        Token::Start(start) if start.name == tag::TITLE && !start.foreign => Some(start.text),
        _ => None,
    })?;
    let is_unclosed = own_text(text, &mut tokens, html) != text;
    let (before, after) = html.split_at(tokens.offset());
    is_unclosed.then(|| [before, b"</title>", after].concat())
}
