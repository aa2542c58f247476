use crate::{PROSE, extract};

#[test]
fn a_page_describes_itself() {
    let page = extract(
        "<HTML LANG=ar-OM><TITLE> شاي &amp;\n قهوة </TITLE><META NAME=Description CONTENT='A &lt;b&gt;'>
        <meta name=viewport content='width = device-width'><svg><title>Icon</title></svg>",
    );
    assert_eq!(page.title.unwrap(), "شاي & قهوة");
    assert_eq!(page.description.unwrap(), "A <b>");
    assert_eq!(page.declared_language.unwrap(), "ar-OM");
    assert!(page.mobile_viewport);
}

#[test]
fn what_is_missing_has_a_stand_in_or_is_none() {
    let page = extract(
        "<meta name=viewport content='width=1024'><svg><title>Icon</title></svg><h1>Heading</h1>",
    );
    assert_eq!(page.title.unwrap(), "Heading");
    assert_eq!(
        (page.description, page.declared_language, page.mobile_viewport),
        (None, None, false)
    );
    assert_eq!(extract(""), Default::default());
}

#[test]
fn links_are_absolute_and_carry_their_text() {
    let page = extract(&format!(
        "<base href=/docs/><nav><a href='a#top'><img alt=Logo></a><a href=mailto:x@site.test>Mail</a></nav>
        <p>{PROSE} <a rel='noopener UGC' href=//me:secret@other.test/ب>Two <b>words</b></a>"
    ));
    let links: Vec<_> = page
        .links
        .iter()
        .map(|link| (&*link.url, &*link.text, link.nofollow, link.in_main_text))
        .collect();
    assert_eq!(
        links,
        [
            ("https://site.test/docs/a", "Logo", false, false),
            ("https://other.test/%D8%A8", "Two words", true, true)
        ]
    );
}

#[test]
fn a_title_loses_the_site_s_name_wherever_it_stands() {
    for (html, expected) in [
        (
            "<title>Tea - a history - The Kettle</title><meta property=og:site_name content='The Kettle'>",
            "Tea - a history",
        ),
        ("<title>Site.test: » شاي</title><h1>شاي</h1>", "شاي"),
        ("<title>شاي – مدونة الإبريق</title><h1><a href=/>مدونة الإبريق</a></h1><h2>شاي</h2>", "شاي"),
        (
            "<title>الإبريقُ | الرئيسية</title><meta property=og:site_name content=الإبريق><meta property=og:type content=article><h1>شاي</h1>",
            "شاي",
        ),
        ("<title>Site | Tea</title>", "Tea"),
        ("<title>Tea - a history</title>", "Tea - a history"),
    ] {
        assert_eq!(extract(html).title.unwrap(), expected, "{html}");
    }
}

#[test]
fn the_author_and_the_day_come_from_the_metadata_or_the_byline() {
    let graph = r##"{"@graph":[{"@type":"Article","author":[{"@id":"#a"},"Badr"],"datePublished":"2024-05-31T23:00:00-05:00"},
        {"@id":"#a","@type":"Person","name":"Amal"}]}"##;
    for (markup, author, day) in [
        (
            &*format!("<script type=application/ld+json>{graph}</script>"),
            Some("Amal; Badr"),
            Some("2024-05-31"),
        ),
        ("<p>By Amal Said | May 3rd, 2024", Some("Amal Said"), Some("2024-05-03")),
        ("<p>بقلم: أمل سعيد<p>٣ تشرين الأول/أكتوبر ٢٠٢٤", Some("أمل سعيد"), Some("2024-10-03")),
        (
            "<p><a rel=author href=/a>amal</a> <time datetime=2024-05-03>Friday</time>",
            Some("amal"),
            Some("2024-05-03"),
        ),
        ("<p>Posted on 3 May by Amal", Some("Amal"), None),
        ("<h2>4.2. Installing, Step by Step</h2><p class=author>CC BY", None, None),
        (
            "<meta name=author content=a@site.test><p>03/04/2024<p>Updated 5 May 2024<p>By the river",
            None,
            None,
        ),
    ] {
        let page = extract(&format!("<h1>Flood</h1>{markup}<p>{PROSE}"));
        assert_eq!((page.author.as_deref(), page.published.as_deref()), (author, day), "{markup}");
    }
}

#[test]
fn a_base_that_browsers_ignore_is_ignored() {
    let page = extract("<base href=javascript:x><link rel=canonical href=a?b&amp;c>");
    assert_eq!(page.canonical_url.unwrap(), "https://site.test/news/a?b&c");
}
