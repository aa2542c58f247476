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

#[test]
fn calendars_empty_lists_and_a_filter_s_one_teaser_are_listings_and_a_short_page_is_not() {
    let days: String = (1..31).map(|day| format!("<td><a href='?day={day}'>{day}</a>")).collect();
    let teaser = format!("<div><h3><a href=/kettle>A kettle</a></h3><p>{PROSE}…</div>");
    for (body, is_listing) in [
        (&*format!("<table><tr>{days}</table>"), true),
        ("<p>لا توجد نتائج تطابق اختيارك.", true),
        (&teaser, true),
        ("<p>We open at nine.", false),
        (&format!("<p>No results came of the talks.<p>{PROSE} {PROSE} {PROSE}"), false),
    ] {
        let page = adab_extract::extract(&format!("<h1>Shop</h1>{body}"), "https://site.test/?a=1");
        assert_eq!(page.page_type.is_listing(), is_listing, "{body}");
    }
}

#[test]
fn a_repository_browser_gives_its_files_and_lists_the_rest() {
    let cgit =
        |body: &str| crate::extract(&format!("<meta name=generator content='cgit v1.2'>{body}"));
    let file =
        cgit(&format!("blob: 249a6d (plain)<table class=blob><tr><td><pre>{PROSE}</pre></table>"));
    assert_eq!((&*file.text, file.page_type.is_listing()), (PROSE, false));
    assert!(
        cgit("<table class=list><tr><td>3 hours<td>Mend the gate</table>").page_type.is_listing()
    );
    assert!(!cgit(&format!("<div id=summary><p>{PROSE}</div>")).page_type.is_listing());
}
