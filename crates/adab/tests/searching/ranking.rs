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
    assert!(share("clicks") > 0.25 && share("body") + share("wording") + share("nearness") > 0.55);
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

const FILLER: &str = "Boats come and go in the harbour all day, and nobody counts them any more. ";

#[test]
fn a_definition_in_a_long_page_comes_first_and_the_hit_leads_to_it() {
    let mut it = Fixture::new();
    let filler = FILLER.repeat(100);
    let functions = format!(
        "{filler}<dl><dt id=len>len(s)</dt><dd>Counts the items. {filler}</dd>\
         <dt id=print>print(*objects)</dt><dd>Writes the objects to a stream. {filler}</dd></dl>"
    );
    it.page("/functions", "Built-in functions", "", &functions);
    for number in 0..50 {
        it.page(
            &format!("/{number}"),
            "Example",
            "",
            &format!("Now print {number}, and then print it again."),
        );
    }
    let best = it.crawl().hits("print", &[]).remove(0);
    assert_eq!(it.path_of(&best), "/functions#print");
    assert_eq!(best["section"], "print(*objects)");
    assert!(best["snippet"].as_str().unwrap().starts_with("print(*objects) Writes"), "{best}");
}

#[test]
fn a_snippet_comes_from_the_section_that_has_the_query() {
    let mut it = Fixture::new();
    let filler = FILLER.repeat(20);
    let text = format!(
        "A dataclass holds data. {filler}<h2 id=order>Order</h2><p>A list of dataclass fields. {filler}\
         <h2 id=mutable>Mutable default values</h2><p>{filler}A list as a default is shared. {filler}"
    );
    let best = it
        .page("/", "Dataclasses", "", &text)
        .crawl()
        .hits("dataclass default list", &[])
        .remove(0);
    assert_eq!(it.path_of(&best), "/#mutable");
    assert!(best["snippet"].as_str().unwrap().contains("A list as a default"), "{best}");
}

#[test]
fn a_list_of_links_sinks_and_copies_are_one_result() {
    let mut it = Fixture::new();
    let links = (0..30).map(|number| format!("<li><a href=/#{number}>kettle number {number}</a>"));
    it.page("/index", "Index", "", &format!("<ul>{}</ul>", String::from_iter(links)));
    let text = format!("Fill the kettle. {}", FILLER.repeat(3));
    it.page("/tea", "Tea", "", &text).page("/tea-copy", "Tea, for printing", "", &text).crawl();
    let found = it.found("kettle", &[]);
    assert!(found.len() == 2 && found[0].starts_with("/tea"), "{found:?}");
}

#[test]
fn phrases_exclusions_and_sites_narrow_the_results() {
    let mut it = Fixture::new();
    it.page("/docs/socket", "Socket", "", "Set a socket timeout first.");
    it.page("/docs/asyncio", "Asyncio", "", "A timeout for a socket is set here.");
    it.page("/blog/note", "Note", "", "A socket timeout. Then the timeout first passes.").crawl();
    let found = |query| {
        let mut found = it.found(query, &[]);
        found.sort();
        found.join(" ")
    };
    assert_eq!(found("timeout -asyncio"), "/blog/note /docs/socket");
    assert_eq!(found("\"socket timeout\""), "/blog/note /docs/socket");
    assert_eq!(found("“socket timeout first”"), "/docs/socket");
    assert_eq!(found("timeout -\"socket timeout\""), "/docs/asyncio");
    assert_eq!(found("timeout site:127.0.0.1/docs"), "/docs/asyncio /docs/socket");
    assert_eq!(found("site:127.0.0.1 -site:127.0.0.1/docs/"), "/blog/note");
    assert_eq!(found("timeout site:example.org"), "");
}

#[test]
fn a_typo_is_corrected_and_a_word_that_no_page_has_is_named() {
    let mut it = Fixture::new();
    it.page("/", "Dictionaries", "", "A dictionary maps keys.").crawl();
    let ran = it.run(&["search", "crawl", "dictoinary zqxwv"]);
    assert_eq!(ran.stderr, "Showing results for: dictionary zqxwv\nNo page has: zqxwv\n");
    assert!(ran.stdout.starts_with("1. Dictionaries"));
    assert!(it.found("\"dictoinary\"", &[]).is_empty());
}

#[test]
fn an_arabic_word_is_found_through_its_preposition_and_before_its_persian_twin() {
    let mut it = Fixture::new();
    it.page(
        "/ar",
        "مقال",
        "<html lang=ar>",
        "يتصل نظام دبيان بكل شبكة محلية عند الإقلاع، ثم يبحث عن التحديثات.",
    );
    it.page("/fa", "شبکه", "<html lang=fa>", "شبکه را پیکربندی کنید، چون این شبکه برای همه است.")
        .crawl();
    let ran = it.run(&["search", "crawl", "بدبيان"]);
    assert!(ran.stdout.starts_with("1. مقال") && ran.stderr.is_empty(), "{}", ran.stderr);
    assert_eq!(it.found("شبكة", &[]), ["/ar", "/fa"]);
    assert_eq!(it.found("شبکه", &[]), ["/fa", "/ar"]);
}

#[test]
fn a_name_in_its_own_letter_case_comes_first() {
    let mut it = Fixture::new();
    it.page("/class", "A", "", "<dl><dt id=a>class files.Path(parts)</dt><dd>It is new.</dd></dl>");
    it.page("/method", "B", "", "<dl><dt id=a>def files.path(parts)</dt><dd>It is old.</dd></dl>");
    assert!(it.crawl().found("Path", &[])[0].starts_with("/class"));
    assert!(it.found("path", &[])[0].starts_with("/method"));
}

#[test]
fn release_notes_come_after_the_page_that_explains() {
    let mut it = Fixture::new();
    it.page("/notes", "Release 2.1", "", "The kettle boils.");
    it.page("/guide", "Making some tea", "", "The kettle boils, and then it rests.").crawl();
    assert_eq!(it.found("kettle", &[]), ["/guide", "/notes"]);
    assert_eq!(it.found("kettle 2.1", &[])[0], "/notes");
}

#[test]
fn a_phrase_is_still_found_after_its_segment_is_rewritten() {
    let mut it = Fixture::new();
    for number in 0..8 {
        it.page(&format!("/{number}"), "Note", "", &format!("{FILLER} Pearl{number} diving."));
    }
    it.crawl().index();
    it.record_takedown("/3");
    for number in [0, 4, 7] {
        assert_eq!(it.found(&format!("\"pearl{number} diving\""), &[]), [format!("/{number}")]);
    }
}

#[test]
fn the_translated_part_of_a_copy_is_not_held_against_it() {
    let mut it = Fixture::new();
    let text = format!("{} يغلي الماء", FILLER.repeat(5));
    it.page("/ar-MA/kettle", "Kettle", "", &text).crawl();
    let design = |query| it.hits(query, &["--explain"])[0]["explain"]["design"].as_f64().unwrap();
    assert!(design("يغلي") > 2.0 * design("harbour"));
}

#[test]
fn a_query_that_names_the_page_leads_to_its_start() {
    let mut it = Fixture::new();
    let text =
        format!("It reads JSON. {FILLER}<h2 id=lines>--json-lines</h2><p>JSON, as JSON lines.");
    it.page("/", "json - The encoder", "", &text).crawl();
    assert_eq!(it.found("json", &[]), ["/"]);
    assert_eq!(it.found("json lines", &[]), ["/#lines"]);
}

#[test]
fn copies_that_differ_in_their_cross_references_are_one_result() {
    let mut it = Fixture::new();
    let text = |label: &str| {
        String::from_iter(
            (0..6).map(|n| format!("<p>Kettle {n}. {FILLER}{FILLER} See {label} {n}.")),
        )
    };
    it.page("/en-US/tea", "Tea", "", &text("Section")).page(
        "/fr-FR/tea",
        "Tea",
        "",
        &text("Partie"),
    );
    assert_eq!(it.crawl().found("kettle", &[]), ["/en-US/tea"]);
    assert_eq!(it.found("partie", &[]), ["/fr-FR/tea"]);
}

#[test]
fn a_half_translated_persian_page_comes_after_arabic_ones() {
    let mut it = Fixture::new();
    it.page(
        "/ar",
        "مقال",
        "<html lang=ar>",
        "يتصل النظام بكل شبكة محلية عند الإقلاع، ثم يبحث عن التحديثات.",
    );
    it.page("/fa", "شبکه", "<html lang=fa>", &format!("شبکه {}", FILLER.repeat(5))).crawl();
    assert_eq!(it.found("شبكة", &[]), ["/ar", "/fa"]);
}
