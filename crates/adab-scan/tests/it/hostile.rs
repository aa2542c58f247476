//! Input that is meant to hurt. The repeated shapes would not finish in quadratic time.

use adab_scan::*;
use adab_testkit::seeded;
use proptest::prelude::*;

fn read_in_every_way(body: &[u8]) {
    let page = scan(body, None, MAX_LINKS).ok();
    let title = page.as_ref().and_then(|page| page.title.as_ref());
    assert!(title.is_none_or(|title| title.chars().count() <= MAX_TITLE_CHARS));
    let wall = recognise_wall(403, &http::HeaderMap::new(), body, page.as_ref());
    assert!(wall.is_none_or(|wall| wall.evidence.len() < 50));
    assert!(may_embed_rights(body) || embedded_rights(body).is_empty());
    assert!(read_sitemap(body).unwrap_or_default().entries.iter().all(|it| !it.loc.is_empty()));
    assert!(read_rsl(body).unwrap_or_default().contents.len() <= body.len());
}

#[test]
fn repeated_and_nested_markup_is_read_to_its_end() {
    for (start, unit) in [
        ("", "<div>"),
        ("", "<svg><desc></b>"),
        ("", "<title>"),
        ("<!--", "->"),
        ("<script>", "<!--<script "),
        ("<a href='", "&aaaa"),
        ("<i itemprop=isAccessibleForFree>", "<b></u>"),
        ("<script type=application/ld+json>{\"isAccessibleForFree\":false,", "\"\\"),
        ("<urlset><url>", "&a"),
        ("GIF89a", "<a:RDF "),
        ("%PDF-", "/TDMPolicy("),
    ] {
        read_in_every_way(format!("{start}{}", unit.repeat(20_000)).as_bytes());
    }
}

#[test]
fn a_tag_with_too_many_attributes_refuses_the_page() {
    let html = format!("<meta {} name=robots content=noai>", "a ".repeat(MAX_MARKUP_ITEMS));
    assert_eq!(scan(html.as_bytes(), None, MAX_LINKS), Err(Limit::Markup));
}

const STARTS: [&[u8]; 10] = [
    b"",
    b"\xff\xfe",
    b"\xff\xd8\xff\xe1",
    b"\x89PNG\r\n\x1a\n",
    b"%PDF-",
    b"PK\x03\x04",
    b"<svg>",
    b"<urlset><url>",
    b"<rsl><content><license>",
    b"<script type=application/ld+json>",
];
const PIECES: [&str; 26] = [
    "<title>",
    "</title>",
    "<meta http-equiv=refresh content=",
    "<meta charset=",
    "<img srcset=",
    "0;url=",
    "'",
    "\"",
    ">",
    "<",
    "{",
    "}",
    "[",
    "\"isAccessibleForFree\":",
    "false",
    "<loc>",
    "</loc>",
    "</url>",
    "<![CDATA[",
    "<x:xmpmeta ",
    "/Metadata/Filter>>stream\n",
    "<b itemprop=isAccessibleForFree>",
    "&#",
    "ع",
    "\n",
    "<input type=password>",
];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_input_panics(
        start in prop::sample::select(&STARTS[..]),
        pieces in prop::collection::vec(prop_oneof![
            4 => prop::sample::select(&PIECES[..]).prop_map(|piece| piece.as_bytes().to_vec()),
            1 => prop::collection::vec(any::<u8>(), 0..6),
        ], 0..24),
    ) {
        read_in_every_way(&[start, &pieces.concat()].concat());
    }
}
