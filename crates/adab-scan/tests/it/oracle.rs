//! Our tokenizer against `html5gum`, which passes the HTML Standard's own tokenizer tests.

use adab_scan::{LinkKind, MAX_LINKS, scan};
use adab_testkit::seeded;
use html5gum::{DefaultEmitter, State, Token, Tokenizer};
use proptest::prelude::*;

fn state_inside(tag: &[u8]) -> Option<State> {
    match tag {
        b"script" => Some(State::ScriptData),
        b"textarea" | b"title" => Some(State::RcData),
        b"style" | b"xmp" | b"iframe" | b"noembed" | b"noframes" => Some(State::RawText),
        _ => None,
    }
}

/// The links of anchors and frames: ours, then theirs.
pub fn both_readings(html: &str) -> (Vec<String>, Vec<String>) {
    let mut theirs = Vec::new();
    let mut tokens = Tokenizer::new_with_emitter(html, DefaultEmitter::default());
    while let Some(Ok(token)) = tokens.next() {
        let Token::StartTag(tag) = token else { continue };
        if let Some(state) = state_inside(&tag.name) {
            tokens.set_state(state);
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

    #[test]
    fn a_tag_whose_attributes_are_passed_over_ends_where_it_should(pieces in prop::collection::vec(prop::sample::select(&ATTRIBUTE_PIECES[..]), 0..12)) {
        let html = format!("<div {}<a href=x>\"'><a href=y>{:64}", pieces.concat(), "");
        let (ours, theirs) = both_readings(&html);
        prop_assert_eq!(ours, theirs, "{}", html);
    }
}

const ATTRIBUTE_PIECES: [&str; 10] = [
    "b",
    "b=\"",
    "=",
    "\"",
    "\">",
    "'",
    " ",
    "/",
    ">",
    "a-name-that-is-longer-than-half-of-a-block",
];

/// The first title and the robots meta tags: ours, then theirs. `None` where the title lacks its end tag, since
/// we end that early on purpose.
fn both_heads(html: &str) -> Option<(Vec<String>, Vec<String>)> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (mut title, mut theirs) = (None::<String>, Vec::new());
    let mut in_first_title = false;
    let mut tokens = Tokenizer::new_with_emitter(html, DefaultEmitter::default());
    while let Some(Ok(token)) = tokens.next() {
        match token {
            Token::String(piece) if in_first_title => title.as_mut()?.push_str(&text(&piece.value)),
            Token::EndTag(_) => in_first_title = false,
            Token::StartTag(tag) => {
                if let Some(state) = state_inside(&tag.name) {
                    tokens.set_state(state);
                }
                let value = |key: &[u8]| tag.attributes.get(key).map(|it| text(&it.value));
                if &tag.name[..] == b"title" && title.is_none() {
                    title = Some(String::new());
                    in_first_title = true;
                } else if &tag.name[..] == b"meta"
                    && value(b"name").is_some_and(|name| name.trim().eq_ignore_ascii_case("robots"))
                {
                    theirs.extend(value(b"content"));
                }
            }
            _ => {}
        }
    }
    let title = title.unwrap_or_default();
    if in_first_title || title.to_lowercase().contains("<title") {
        return None;
    }
    theirs.push(title.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
    let page = scan(html.as_bytes(), Some("text/html; charset=utf-8"), MAX_LINKS).unwrap();
    let metas = page.metas.into_iter().filter(|meta| meta.name == "robots");
    Some((metas.map(|meta| meta.content).chain([page.title.unwrap_or_default()]).collect(), theirs))
}

const HEAD_PIECES: [&str; 6] = [
    "<title>",
    "</title>",
    "</TITLE ",
    "<meta name=robots content=noai>",
    "<META CONTENT='a&amp;b' NAME=\"Robots\"/>",
    "<meta name=robots content=none content=all name=other>",
];

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn tangled_markup_gives_the_same_title_and_meta_tags(
        pieces in prop::collection::vec(prop_oneof![prop::sample::select(&PIECES[..]), prop::sample::select(&HEAD_PIECES[..])], 0..20),
    ) {
        let html = pieces.concat();
        if let Some((ours, theirs)) = both_heads(&html) {
            prop_assert_eq!(ours, theirs, "{}", html);
        }
    }
}
