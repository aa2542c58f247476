use adab_extract::license_in_link_header;

use crate::{PROSE, extract};

/// `BY` and `NC` stand for the URLs of two licences.
fn license(html: &str) -> Option<String> {
    let html = html
        .replace("BY", "https://creativecommons.org/licenses/by/4.0/")
        .replace("NC", "https://creativecommons.org/licenses/by-nc/4.0/");
    extract(&html).license.map(|license| license.as_str().to_owned())
}

#[test]
fn urls_become_spdx_identifiers_and_unknown_ones_are_kept() {
    for (url, expected) in [
        ("http://www.creativecommons.org/licenses/by-nc-sa/4.0/deed.ar", "CC-BY-NC-SA-4.0"),
        ("//creativecommons.org/licenses/by/3.0/igo/legalcode", "CC-BY-3.0-IGO"),
        ("https://creativecommons.org/licenses/by-nd-nc/1.0/?ref=chooser", "CC-BY-NC-ND-1.0"),
        ("https://creativecommons.org/publicdomain/zero/1.0/", "CC0-1.0"),
        ("https://creativecommons.org/publicdomain/mark/1.0/", "CC-PDM-1.0"),
        ("https://creativecommons.org/licenses/publicdomain/", "CC-PDDC"),
        ("https://www.gnu.org/licenses/fdl-1.3.en.html", "GFDL-1.3-only"),
        ("https://opensource.org/license/mit", "MIT"),
        (
            "https://creativecommons.org/licenses/by/3.0/eg/",
            "https://creativecommons.org/licenses/by/3.0/eg/",
        ),
        (
            "/creativecommons.org/licenses/by/4.0/",
            "https://site.test/creativecommons.org/licenses/by/4.0/",
        ),
    ] {
        assert_eq!(license(&format!("<link rel=license href='{url}'>")).unwrap(), expected);
    }
}

#[test]
fn a_licence_of_the_page_is_found_wherever_it_is_stated() {
    for html in [
        "<footer><img src=logo.png>Text and images: <a rel='noopener License' href=BY>CC</a></footer>",
        "<a rel=license href=BY><img src=badge.png></a> This work is under <a rel=license href=BY>CC</a>",
        "<link rel=license href=BY><a rel=license href=/copyright>Terms</a>",
        r#"<script type=application/ld+json>{"@type":"Article","license":"BY"}</script>"#,
        r#"<script type=application/ld+json>[{"@graph":[{"license":[{"@id":"BY"}]}]}]</script>"#,
        r#"<script type=application/ld+json>{"license":"cc by 4.0"}</script>"#,
    ] {
        assert_eq!(license(html).as_deref(), Some("CC-BY-4.0"), "{html}");
    }
}

#[test]
fn the_licence_of_something_else_is_not_the_page_s() {
    for html in [
        "<figure><img src=a.jpg><figcaption><a rel=license href=BY>CC</a></figcaption></figure>",
        "<p class=wp-caption-text><a rel=license href=BY>CC</a>",
        "<p>Photo by Amal, <a rel=license href=BY>CC</a>",
        "<p>الصورة: أمل، <a rel=license href=BY>CC</a>",
        "<img src=a.jpg><p>“Dunes” by Amal is licensed under <a rel=license href=BY>CC</a>",
        "<div about=/a.jpg><a rel=license href=BY>CC</a></div>",
        "<div class=comment><a rel=license href=BY>CC</a></div>",
        "<p><a href=BY>An article about a licence</a>",
        "<link rel=license type=application/rsl+xml href=/rsl.xml>",
        r#"<script type=application/ld+json>{"@graph":[{"@type":"ImageObject","license":"BY"},{"image":{"license":"BY"}}]}</script>"#,
    ] {
        assert_eq!(license(&format!("<p>{PROSE}</p>{html}")), None, "{html}");
    }
}

#[test]
fn of_several_licences_the_strictest_holds() {
    assert_eq!(
        license("<link rel=license href=BY><a rel=license href=NC>CC</a>").unwrap(),
        "CC-BY-NC-4.0"
    );
    assert_eq!(
        license("<link rel=license href=/terms><a rel=license href=BY>CC</a>").unwrap(),
        "https://site.test/terms"
    );
}

#[test]
fn the_link_header_is_read_as_rfc_8288_says() {
    let read = |value: &str| {
        license_in_link_header([value], "https://site.test/a")
            .map(|license| license.as_str().to_owned())
    };
    let both = r#"</a,b>; rel=next; title="x, \"y\"; rel=license", <https://spdx.org/licenses/MIT>;REL="copyright license""#;
    assert_eq!(read(both).unwrap(), "MIT");
    assert_eq!(read("</terms>; rel=license").unwrap(), "https://site.test/terms");
    assert_eq!(read(r#"</rsl.xml>; rel="license"; type="application/rsl+xml""#), None);
    assert_eq!(read(r#"</terms>; rel=license; anchor="/a.jpg""#), None);
}

#[test]
fn a_notice_or_a_badge_counts_without_rel_if_it_speaks_of_the_page() {
    for (html, is_licensed) in [
        ("<footer>Content is available under <a href=BY>CC</a>. Theme by Amal.</footer>", true),
        ("<footer><a href=BY><img src=badge.png></a></footer>", true),
        ("<p>هذا المُصنَّف مرخص بموجب <a href=BY>رخصة المشاع الإبداعي</a>", true),
        ("<meta name=DC.Rights content='Open access (BY).'>", true),
        ("<footer>Theme by Amal, licensed under <a rel=license href=BY>CC</a></footer>", false),
        ("<footer>القالب مرخص بموجب <a href=BY>رخصة المشاع الإبداعي</a></footer>", false),
        (
            "<p>Many museums now publish their catalogues under <a href=BY>an open licence</a>, we hear.",
            false,
        ),
    ] {
        let expected = is_licensed.then_some("CC-BY-4.0");
        assert_eq!(license(&format!("<p>{PROSE}</p>{html}")).as_deref(), expected, "{html}");
    }
}

#[test]
fn a_stricter_statement_in_the_article_outweighs_the_footer() {
    for (notice, expected) in [
        ("This article is licensed under <a href=NC>other terms</a>.", Some("CC-BY-NC-4.0")),
        ("Licence: CC B&#89;-N&#67;-ND 4.0", Some("CC-BY-NC-ND-4.0")),
        ("Published under Creative Commons Attribution-NoDerivatives.", None),
        ("© 2024 Amal. All Rights Reserved.", None),
        ("جميع الحقوق محفوظة للكاتبة", None),
        ("Photo: Amal, all rights reserved.", Some("CC-BY-4.0")),
        ("بعض الحقوق محفوظة", Some("CC-BY-4.0")),
    ] {
        let html =
            format!("<p>{PROSE}<p>{notice}</p><footer><a rel=license href=BY>CC</a></footer>");
        assert_eq!(license(&html).as_deref(), expected, "{notice}");
    }
}

#[test]
fn a_ported_licence_has_the_family_of_its_original() {
    for written in ["CC-BY-3.0", "cc-by-3.0-de", "https://creativecommons.org/licenses/by/3.0/eg/"]
    {
        assert_eq!(adab_extract::License::parse(written).unwrap().family().unwrap(), "CC-BY-3.0");
    }
}
