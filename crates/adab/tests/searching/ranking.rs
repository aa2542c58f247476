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
fn a_long_page_with_the_phrase_beats_any_number_of_short_ones_with_its_words() {
    let mut it = Fixture::new();
    for number in 0..60 {
        it.page(&format!("/{number}"), "Note", "", "The only thing left is that, to do.");
    }
    let filler = "Boats come and go in a harbour all day. ".repeat(300);
    it.page("/long", "Manual", "", &format!("{filler} All that is left to do is wait.")).crawl();
    assert_eq!(it.found("that is left to do", &[])[0], "/long");
}

#[test]
fn the_very_spelling_identifier_or_title_comes_before_a_likeness() {
    let mut it = Fixture::new();
    it.page("/stem", "A", "", "Exceptions, consistently.");
    it.page("/spelt", "A", "", "It is exceptional for its consistency.");
    it.page("/parts", "B", "", "An addr map is unsafe.");
    it.page("/whole", "B", "", "It is unsafe to call map_addr here.");
    it.page("/longer", "Slices of slices", "", "Slices.");
    it.page("/named", "4.3. Slices - The Book", "", "Slices.").crawl();
    for (query, path) in
        [("consistency exceptional", "/spelt"), ("unsafe map_addr", "/whole"), ("slices", "/named")]
    {
        assert_eq!(it.found(query, &[])[0], path, "{query}");
    }
}

#[test]
fn a_source_listing_and_an_untranslated_copy_come_after_the_page_that_they_repeat() {
    let mut it = Fixture::new();
    let text = "The kettle is closed when the water has boiled, and it stays warm for an hour.";
    it.page("/en-US/kettle", "Kettle", "", &format!("{text} This is the usual way to make tea."));
    it.page("/ko-KR/kettle", "Kettle", "", text).page("/es", "Kettle", "<html lang=es>", text);
    it.page("/source", "Kettle", "", &format!("<pre>/// {text}\nstruct Kettle;</pre>")).crawl();
    let found = it.found("the water has boiled", &[]);
    assert_eq!((&*found[0], found.len()), ("/en-US/kettle", 4));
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
    assert!(share("clicks") > 0.25 && share("body") + share("wording") > 0.55);
    assert!(share("title") == 0.0 && share("links") == 0.0);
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
