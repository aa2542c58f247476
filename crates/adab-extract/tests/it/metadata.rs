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
