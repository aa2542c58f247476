//! Our tokenizer against `html5gum`, which passes the HTML Standard's own tokenizer tests.

use adab_scan::{LinkKind, MAX_LINKS, scan};
use adab_testkit::seeded;
use html5gum::{DefaultEmitter, State, Token, Tokenizer};
use proptest::prelude::*;

/// The links of anchors and frames: ours, then theirs.
pub fn both_readings(html: &str) -> (Vec<String>, Vec<String>) {
    let mut theirs = Vec::new();
    let mut tokens = Tokenizer::new_with_emitter(html, DefaultEmitter::default());
    while let Some(Ok(token)) = tokens.next() {
        let Token::StartTag(tag) = token else { continue };
        match &tag.name[..] {
            b"script" => tokens.set_state(State::ScriptData),
            b"textarea" | b"title" => tokens.set_state(State::RcData),
            b"style" | b"xmp" | b"iframe" | b"noembed" | b"noframes" => {
                tokens.set_state(State::RawText)
            }
            _ => {}
        }
        let key: &[u8] = match &tag.name[..] {
            b"a" | b"area" => b"href",
            b"iframe" | b"frame" => b"src",
            _ => continue,
        };
        let Some(href) = tag.attributes.get(key) else { continue };
        let href = String::from_utf8_lossy(href.value.trim_ascii()).into_owned();
        if !href.is_empty() && !href.starts_with("data:") {
            theirs.push(href);
        }
    }
    let page = scan(html.as_bytes(), Some("text/html; charset=utf-8"), MAX_LINKS).unwrap();
    let pages = page.links.iter().filter(|link| link.kind == LinkKind::Page);
    (pages.map(|link| link.href.replace("\r\n", "\n").replace('\r', "\n")).collect(), theirs)
}

const PIECES: [&str; 36] = [
    "<a href=x>",
    "<a href=y>",
    "<A HREF=",
    "<a ",
    "href",
    "=",
    "\"",
    "'",
    " ",
    "\n",
    "/",
    ">",
    "<",
    "</",
    "<!--",
    "-->",
    "--!>",
    "-",
    "!",
    "<!",
    "<?",
    "<script>",
    "</script>",
    "<script",
    "</SCRIPT",
    "<style>",
    "</style>",
    "<textarea>",
    "</textarea ",
    "<![CDATA[",
    "]]>",
    "<!DOCTYPE ",
    "&amp",
    "&#x41;",
    "ع",
    "p",
];

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn tangled_markup_gives_the_same_links(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..30)) {
        let html = pieces.concat();
        let (ours, theirs) = both_readings(&html);
        prop_assert_eq!(ours, theirs, "{}", html);
    }
}
