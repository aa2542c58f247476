use adab_robots::{Dialect, Group, Pattern, Robots, Rules};

use crate::allowed;

fn closes(pattern: &str, url: &str) -> bool {
    let closed = !allowed(
        format!("User-agent: *\nDisallow: {pattern}\nAllow: /unrelated\nDisallow: /other\n"),
        url,
    );
    assert_eq!(Pattern::new(pattern).matches(url), closed);
    closed
}

#[test]
fn r1_groups_that_name_the_token_are_merged_and_inherit_nothing() {
    let robots = "User-agent: ADAB\nDisallow: /a\n\nUser-agent: *\nDisallow: /b\n\nUser-agent: adab\nDisallow: /c\n";
    assert_eq!(["/a", "/b", "/c"].map(|path| allowed(robots, path)), [false, true, false]);
}

#[test]
fn r1_fallback_tokens_are_tried_in_order_before_the_star() {
    let robots = Robots::parse(
        b"User-agent: *\nDisallow: /\nUser-agent: c\nDisallow: /c\nUser-agent: b\nDisallow: /b\n",
    );
    let rules = robots.rules_for(&["a", "b", "c"]);
    assert_eq!(
        (rules.group(), rules.check("/b").allowed, rules.check("/c").allowed),
        (Group::Named(1), false, true)
    );
    assert_eq!(robots.rules_for(&["a"]).group(), Group::Star);
    assert!(robots.names("B") && !robots.names("a") && !robots.names("*") && !robots.names(""));
    assert!(robots.named_rules("a").is_none());
    assert_eq!(
        Robots::parse(b"User-agent: b\nDisallow: /").into_owned().rules_for(&["a"]).group(),
        Group::None
    );
}

#[test]
fn r2_the_longest_rule_wins_and_names_its_line() {
    let rules = Robots::parse(
        b"User-agent: *\r\nAllow: /page\r\n\r\nDisallow: /*.htm # why\r\nDisallow: /*.ph\r\n",
    )
    .rules_for(&[]);
    let rule = |url| rules.check(url).rule.map(|rule| (rule.line(), rule.to_string()));
    assert_eq!(rule("/page.htm"), Some((4, "Disallow: /*.htm".into())));
    assert_eq!(rule("/page.php5"), Some((2, "Allow: /page".into())));
    assert_eq!(rule("/other"), None);
}

#[test]
fn r2_only_a_star_and_a_final_dollar_are_special() {
    assert!(
        closes("/*.pdf$", "/a.pdf")
            && closes("/*.pdf$", "/a.pdf.pdf")
            && closes("/*.pdf$", "/a.pdf#page")
    );
    assert!(!closes("/*.pdf$", "/a.pdf?x=1") && !closes("/ab*b$", "/ab"));
    assert!(closes("/a$b", "/a$b") && !closes("/a$b", "/a") && !closes("/a.c", "/abc"));
}

#[test]
fn r3_a_path_matches_in_utf8_and_percent_encoded() {
    for pattern in ["/ع", "/%d8%b9", "/%D8%B9"] {
        for url in ["/ع", "/%D8%B9", "https://مثال.example/%d8%b9/x"] {
            assert!(closes(pattern, url), "{pattern} {url}");
        }
    }
    assert_eq!(Pattern::new("/ع").specificity(), Pattern::new("/%d8%b9").specificity());
    assert!(!allowed(b"User-agent: *\nDisallow: /\xDA", "/%da"));
}

#[test]
fn r3_what_url_parsers_escape_matches_either_way() {
    assert!(closes("/a b", "/a%20b") && closes("/a%20b", "/a b") && closes("/{x}", "/%7Bx%7D"));
    assert!(closes("/?q='", "/?q=%27") && closes("/*%", "/ع"));
}

#[test]
fn r3_an_escaped_slash_is_a_slash_only_in_a_query_that_the_rule_spells_out() {
    assert!(
        closes("/p?u=https%3A%2F%2Fx", "/p?u=https://x")
            && closes("/*?u=https://x", "/p?u=https%3a%2f%2fx")
    );
    assert!(closes("/*%2F", "/p?u=%2F"));
    assert!(!closes("/a/b", "/a%2Fb") && !closes("/*//", "/p?u=https%3A%2F%2Fx"));
}

#[test]
fn r2_the_path_is_found_in_any_form_of_url() {
    for url in ["http://a.example:80/x", "HTTPS://u@[::1]/x?y", "a.example/x", "/x#y"] {
        assert!(closes("/x", url), "{url}");
    }
    assert!(
        closes("//x", "//x")
            && closes("/?q", "http://a.example?q")
            && closes("/$", "http://a.example#/x")
    );
    assert!(!closes("/x", "/go?to=http://a.example/x"));
}

#[test]
fn r2_robots_txt_itself_is_allowed_except_by_google() {
    let robots = b"User-agent: *\nDisallow: /";
    assert!(allowed(robots, "https://a.example/robots.txt") && !allowed(robots, "/robots.txt.bak"));
    assert!(!Robots::parse_as(robots, Dialect::Google).rules_for(&[]).check("/robots.txt").allowed);
}

#[test]
fn google_takes_an_allowed_index_page_for_its_folder() {
    let rules =
        Robots::parse_as(b"User-agent: *\nDisallow: /\nAllow: /d/index.html", Dialect::Google)
            .rules_for(&[]);
    for _ in 0..2 {
        assert_eq!(rules.check("/d/").rule.unwrap().to_string(), "Allow: /d/index.html");
    }
    assert!(!rules.check("/d/x").allowed);
    assert_eq!(rules.iter().count(), 2);
}

#[test]
fn the_most_rules_that_a_file_can_hold_all_count() {
    let robots = format!("user-agent:*\n{}disallow:/x", "allow:/\n".repeat(63_990));
    assert!(!allowed(&robots, "/x") && allowed(&robots, "/y"));
}

#[test]
fn rules_can_be_shared_between_threads() {
    let rules: Rules =
        Robots::parse(b"User-agent: *\nDisallow: /a\nDisallow: /b\nDisallow: /c").rules_for(&[]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope
                .spawn(|| assert!(!rules.check("/b").allowed && rules.clone().check("/d").allowed));
        }
    });
}
