use std::fs;

use adab_testweb::Reply;

use crate::Fixture;

#[test]
fn titles_and_words_in_order_come_first() {
    let mut it = Fixture::new();
    let filler = "Boats come and go in the harbour all day. ".repeat(20);
    it.page("/apart", "Notes", "", &format!("A pearl. {filler} Then diving."));
    it.page("/together", "Notes", "", &format!("Then a {filler} Pearl diving."));
    it.page("/title", "Pearl diving", "", &format!("{filler} A pearl, by diving."));
    it.page("/half", "Pearl", "", "Pearl, pearl, pearl.").crawl();
    assert_eq!(it.found("pearl diving", &[])[..2], ["/title", "/together"]);
    assert_eq!(it.hits("pearl diving", &[])[1]["snippet"], "Pearl diving.");
    assert_eq!(it.found("pearl diving", &["--offset", "1", "--limit", "1"]), ["/together"]);
}

#[test]
fn links_design_clicks_language_and_region_each_lift_a_page_among_equals() {
    let mut it = Fixture::new();
    it.page("/linked", "T", "", "Alpha").page("/unlinked", "T", "", "Alpha");
    it.site.on("/moved", Reply::redirect("/linked"));
    it.page("/hub", "Hub", "", "See <a href=/moved>this</a>.");
    let viewport = "<meta name=viewport content='width=device-width'>";
    it.page("/mobile", "T", viewport, "Beta").page("/desktop", "T", "", "Beta");
    it.page("/one", "T", "<html lang=ar-EG>", "Gamma هذه صفحة مكتوبة باللغة العربية");
    it.page("/two", "T", "<html lang=en-GB>", "Gamma is the page in English").crawl();
    assert_eq!(it.found("alpha", &[]), ["/linked", "/unlinked"]);
    assert_eq!(it.found("beta", &[]), ["/mobile", "/desktop"]);
    for (path, language, region) in [("/one", "ar", "EG"), ("/two", "en-US", "uk")] {
        assert_eq!(it.found("gamma", &["--language", language])[0], path);
        assert_eq!(it.found("gamma", &["--region", region])[0], path);
    }
    let table = format!("\u{FEFF}Page URL;Clicks\r\n{};1,200\r\n", it.site.url("/unlinked"));
    fs::write(it.path("clicks.csv"), table).unwrap();
    let best = it.hits("alpha", &["--clicks", "clicks.csv", "--explain"]).remove(0);
    assert_eq!(it.path_of(&best), "/unlinked");
    let shares = best["explain"].as_object().unwrap();
    let share = |name: &str| shares[name].as_f64().unwrap();
    assert!((shares.keys().map(|name| share(name)).sum::<f64>() - 1.0).abs() < 1e-4);
    assert!(share("clicks") > 0.3 && share("body") > 0.6 && share("links") == 0.0);
}

#[test]
fn pages_are_found_in_their_own_languages_and_encodings() {
    let mut it = Fixture::new();
    it.page("/ar", "مقال", "", "تُعَدُّ إِدَارَةُ المَكْتَبَةِ من أهم الأعمال في الجامعة.");
    it.page(
        "/de",
        "Artikel",
        "",
        "Die alten Häuser stehen seit vielen Jahren am Fluss und werden nicht verkauft.",
    );
    it.page("/zh", "文章", "", "软件包管理器可以安装新的程序。");
    it.page("/ja", "記事", "", "サーバーの設定を変更します。");
    it.site.on("/txt", Reply::of("text/plain; charset=windows-1256", *b"\xD3\xE1\xC7\xE3"));
    it.seed("/txt").crawl();
    for (query, path) in [
        ("الاداره مكتبات", "/ar"),
        ("Haus", "/de"),
        ("管理器", "/zh"),
        ("設定", "/ja"),
        ("السلام", "/txt"),
    ] {
        assert_eq!(it.found(query, &[]), [path], "{query}");
    }
}
