use adab_extract::PageType;

use crate::PROSE;

fn type_at(path: &str, html: &str) -> PageType {
    adab_extract::extract(html, &format!("https://site.test{path}")).page_type
}

fn teasers(site: &str) -> String {
    let teaser = |n| {
        format!(
            "<article><h2><a href={site}/post-{n}>Post number {n}</a></h2><p>{n} {PROSE}</p></article>"
        )
    };
    format!("<main><h1>Floods</h1>{}</main>", (0..5).map(teaser).collect::<String>())
}

#[test]
fn listings_are_told_apart_by_their_classes_their_address_or_their_teasers() {
    for (path, body, expected) in [
        ("/x", "archive category", PageType::Archive),
        ("/", "home blog", PageType::Archive),
        ("/x", "archive tag", PageType::Tag),
        ("/x", "search search-results", PageType::Search),
        ("/tags/flood/", "", PageType::Tag),
        ("/?s=flood", "", PageType::Search),
        ("/2024/05/", "", PageType::Archive),
        ("/news", "", PageType::Listing),
    ] {
        assert_eq!(
            type_at(path, &format!("<body class='{body}'>{}", teasers(""))),
            expected,
            "{path} {body}"
        );
    }
}

#[test]
fn a_page_with_text_of_its_own_is_no_listing() {
    let text: String = (0..12).map(|n| format!("<p>{n} {PROSE}</p>")).collect();
    let post = format!("<meta property=og:type content=article><h1>Flood</h1>{text}");
    assert_eq!(type_at("/category/news/flood", &post), PageType::Article);
    assert_eq!(type_at("/best-boats", &teasers("https://shop.test")), PageType::Other);
    assert_eq!(type_at("/docs/search", &format!("<h1>Search</h1>{text}")), PageType::Documentation);
    assert_eq!(type_at("/threads/flood", &post), PageType::Forum);
    assert_eq!(type_at("/x", &format!("<title>Page not found</title>{text}")), PageType::Other);
}

#[test]
fn notices_in_place_of_a_page_are_recognised() {
    for (html, expected) in [
        ("<title>Page not found | Site</title><p>Sorry.", PageType::NotFound),
        ("<title>Site</title><h1>الصفحة غير موجودة</h1><p>عذرا.", PageType::NotFound),
        ("<title>Missing sailor not found</title><p>The search goes on.", PageType::Other),
        (
            "<h1>Minutes</h1><form class=post-password-form><p>Enter it.<input type=password></form>",
            PageType::Password,
        ),
    ] {
        assert_eq!(type_at("/x", html), expected, "{html}");
    }
}
