use adab_scan::{LinkKind, MAX_PASSAGES};

use crate::page;

#[test]
fn a_link_has_its_text_and_knows_whether_it_is_in_a_menu() {
    let page = page(
        "<header><a href=/><img src=logo.png><b>Tom</b> &amp; Jerry</a></header> not this
         <main><article><header><a href=/post>مقالة</a></header></article><nav><a href=/next>Next</a></nav></main>
         <a name=top>nor this</a><a href=/empty></a>",
    );

    let links = page.links.iter().filter(|link| link.kind == LinkKind::Page);
    let links: Vec<_> =
        links.map(|link| (page.text_of(&link).into_owned(), link.in_menu)).collect();

    let expected = [("Tom & Jerry", true), ("مقالة", false), ("Next", true), ("", false)];
    assert_eq!(links, expected.map(|(text, in_menu)| (text.to_owned(), in_menu)));
}

#[test]
fn passages_that_differ_only_by_a_number_or_a_path_have_the_same_words() {
    let page =
        page("<p>No <b>page</b> at /a/b since 2020</p><p>No <b>page</b> at /c since 9<p>Other");

    let [first, second, third] = page.passages[..] else { panic!("{:?}", page.passages) };

    assert_eq!((first.words, first.word_bytes), (second.words, 13));
    assert_ne!(first.whole, second.whole);
    assert_ne!(first.words, third.words);
}

#[test]
fn a_long_page_lists_a_bounded_number_of_passages() {
    assert_eq!(page("<p>word".repeat(2 * MAX_PASSAGES)).passages.len(), MAX_PASSAGES);
}

#[test]
fn a_shell_and_a_script_redirect_need_scripts_and_an_article_does_not() {
    assert!(page("<div id=root></div><script src=/app.js></script>").needs_scripts());
    assert!(page("<script>location.href='/home/'</script>").needs_scripts());
    assert!(!page("<p>Short.<script type=application/ld+json>{}</script>").needs_scripts());
    assert!(!page(format!("<script></script><p>{}", "word ".repeat(50))).needs_scripts());
}

#[test]
fn a_scan_for_signals_lacks_only_the_passages() {
    let html = b"<title>T</title><meta name=robots content=noai><p>Text <a href=/a>link</a><img src=b.png>";
    let mut whole = adab_scan::scan(html, None, 10).unwrap();
    assert!(!std::mem::take(&mut whole.passages).is_empty());
    assert_eq!(adab_scan::scan_signals(html, None, 10).unwrap(), whole);
}
