use adab_lint::{Difference, Effect, File};
use proptest::prelude::*;

fn diff(old: &str, new: &str) -> Difference {
    adab_lint::diff(&File::read(old.as_bytes()), &File::read(new.as_bytes()))
}

fn turned(difference: &Difference) -> Vec<(&str, bool)> {
    let effects = difference.changes.iter().flat_map(|change| &change.effects);
    effects
        .filter_map(|it| {
            if let Effect::Verdict { path, allowed, .. } = it {
                Some((path.as_str(), *allowed))
            } else {
                None
            }
        })
        .collect()
}

#[test]
fn order_spelling_comments_and_redundant_rules_are_no_change() {
    let new =
        "# new\r\nuser-agent:*\r\nDisallow: /%D8%B9\r\nDisallow: /a\r\nDisallow: /a/b\r\nAllow: /";
    assert_eq!(diff("User-agent: *\nDisallow: /a\nDisallow: /ع", new), Difference::default());
}

#[test]
fn a_group_for_googlebot_also_moves_those_that_borrow_it() {
    let old = "User-agent: *\nDisallow: /cart\n";
    let difference = diff(old, &format!("{old}User-agent: Googlebot\nAllow: /\n"));
    assert_eq!(turned(&difference), [("/cart", true)]);
    let crawlers = &difference.changes[0].crawlers;
    assert!(
        crawlers.starts_with(&["Googlebot".into(), "Applebot".into()])
            && !crawlers.contains(&"*".into())
    );
}

#[test]
fn a_change_is_found_where_two_rules_overlap() {
    let old = "User-agent: a\nDisallow: /\nAllow: /d/\n";
    let difference = diff(old, &format!("{old}Disallow: /*.pdf$"));
    assert_eq!(
        (turned(&difference), &difference.changes[0].crawlers[..]),
        (vec![("/d/x.pdf", false)], &["a".to_owned()][..])
    );
}

#[test]
fn delays_and_sitemaps_are_compared() {
    let difference = diff(
        "User-agent: a\nCrawl-delay: 1.0\nSitemap: https://a.example/1",
        "User-agent: a\nCrawl-delay: 5",
    );
    assert_eq!(
        difference.changes[0].effects,
        [Effect::Setting {
            field: "Crawl-delay",
            before: vec!["1".into()],
            after: vec!["5".into()]
        }]
    );
    assert_eq!(difference.sitemaps_removed, ["https://a.example/1"]);
}

#[test]
fn a_comparison_that_would_take_too_long_says_that_it_is_incomplete() {
    let pattern = "/*a".repeat(30);
    let old = format!("User-agent: a\nDisallow: /b\nDisallow: {pattern}*c$");
    let difference = diff(&old, &format!("User-agent: a\nAllow: {pattern}*d$"));
    assert!(difference.incomplete && !difference.changes.is_empty());
}

#[test]
fn wildcard_rules_in_folders_of_their_own_are_all_compared() {
    let rules: String = (0..5_000).map(|number| format!("Disallow: /{number}/*.pdf\n")).collect();
    let difference = diff("", &format!("User-agent: a\n{rules}"));
    assert!(!difference.incomplete);
    assert_eq!(difference.changes[0].effects.len(), 5_000);
}

#[test]
fn a_large_edit_is_compared_whole_and_names_the_rules_whose_examples_are_cut() {
    let facets: String = (0..400).map(|number| format!("Disallow: /*?facet{number}=\n")).collect();
    let photos: String =
        (0..400).map(|number| format!("Allow: /shop/{number}/photos/\n")).collect();
    let difference =
        diff(&format!("User-agent: a\n{facets}{photos}"), &format!("User-agent: a\n{facets}"));
    assert!(!difference.incomplete);
    let Some(Effect::MorePaths { removed, added }) = difference.changes[0].effects.last() else {
        panic!("no list of rules");
    };
    assert_eq!((removed.len(), added.len(), turned(&difference).len()), (400, 0, 2_000));
}

#[test]
fn a_change_is_found_where_only_wildcard_rules_overlap() {
    let old = "User-agent: a\nDisallow: /docs/*.pdf$\n";
    let difference = diff(old, &format!("{old}Allow: /*/public-files/"));
    assert!(!difference.incomplete);
    assert!(matches!(turned(&difference)[..], [(path, true)] if path.starts_with("/docs/")));
}

fn small_file() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("(Allow|Disallow): (/|\\*)[ab*/]{0,4}\\$?", 0..4)
}

proptest! {
    #![proptest_config(adab_testkit::seeded(300))]

    #[test]
    fn no_short_path_turns_unless_the_diff_says_so(kept in small_file(), removed in small_file(), added in small_file()) {
        let [old, new] = [removed, added].map(|rules| format!("User-agent: a\n{}\n{}", kept.join("\n"), rules.join("\n")));
        let difference = diff(&old, &new);
        let [before, after] = [&old, &new].map(|text| adab_robots::Robots::parse(text.as_bytes()).rules_for(&["a"]));
        let paths = (0..6).flat_map(|length| (0..1 << (2 * length)).map(move |number: usize| {
            (0..length).fold("/".to_owned(), |path, place| path + ["a", "b", "c", "/"][number >> (2 * place) & 3])
        }));
        prop_assert!(!difference.incomplete);
        let reported = turned(&difference);
        for path in paths {
            let allowed = after.check(&path).allowed;
            prop_assert!(allowed == before.check(&path).allowed || reported.iter().any(|it| it.1 == allowed), "{path}");
        }
    }
}
