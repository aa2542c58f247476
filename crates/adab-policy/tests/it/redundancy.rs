//! Which links are doubted by their form alone, and what holds for any link.

use adab_policy::redundancy::*;
use proptest::prelude::*;
use proptest::sample::select;

use crate::url;

fn promise(link: &str) -> Promise {
    Appraisal::of(&url(link), false).promise
}

#[test]
fn actions_are_known_across_software() {
    for link in [
        "/index.php?title=Tea&action=edit",
        "/index.php?title=Tea&oldid=7",
        "/doku.php?id=tea&do=export_raw",
        "/post/?replytocom=3",
        "/post/?share=facebook",
        "/shop/?add-to-cart=12",
        "/viewtopic.php?t=4&view=print",
        "/posting.php?mode=quote&p=4",
        "/index.php?action=printpage;topic=4.0",
        "/?p=x.git;a=commitdiff;h=HEAD",
        "/x/commit/0123456789abcdef0123456789abcdef01234567",
    ] {
        assert_eq!(promise(link), Promise::Action, "{link}");
    }
}

#[test]
fn pages_that_only_look_like_actions_or_dates_are_content() {
    for link in [
        "/about/history",
        "/docs/git/diff",
        "/index.php?page=history",
        "/index.php?action=history",
        "/index.php?option=site&view=history",
        "/index.php?title=Print",
        "/gallery?print=1742",
        "/video.php?action=watch&id=7",
        "/walks?region=3&diff=easy",
        "/files?share=a81f3",
        "/file?id=0123456789abcdef0123456789abcdef01234567",
        "/2024/03/05/tea",
        "/products/2024",
        "/item?id=202403",
    ] {
        assert_eq!(promise(link), Promise::Content, "{link}");
    }
}

#[test]
fn periods_are_known_in_paths_and_queries() {
    for link in ["/2024/03/", "/events/2024-03-05", "/cal?year=2024&month=3", "/?date=20240305"] {
        assert_eq!(promise(link), Promise::Variant, "{link}");
    }
}

#[test]
fn other_parameters_stay_as_they_were_written() {
    let tidy = |link| without_sorting(without_tracking(url(link)));
    assert_eq!(tidy("/s?z=a+b&UTM_Source=x&flag&a=%26&orderby=date"), url("/s?z=a+b&flag&a=%26"));
    assert_eq!(tidy("/files/?C=N;O=D"), url("/files/"));
    assert_eq!(tidy("/apples?sort=417&ref=main"), url("/apples?sort=417&ref=main"));
}

#[test]
fn a_hash_in_a_path_is_a_revision_only_once_it_has_named_a_commit() {
    let page = adab_scan::scan(b"<p>Nothing", None, 1).unwrap();
    let (mut learner, home) = (Learner::default(), url("/"));
    let mut reading = learner.read(&home, None, &page);
    for (link, is_doubted) in [
        ("/post/0123456789ab", false),
        ("/post/ba9876543210", false),
        ("/rev/61d47507fc93", false),
        ("/file/61d47507fc93/a.txt", false),
        ("/file/tip/a.txt", false),
        ("/file/tip/b.txt", false),
        ("/file/61d47507fc93/b.txt", true),
        ("/file/61d47507fc93/deleted.txt", false),
        ("/file/stable/b.txt", true),
        ("/annotate/tip/b.txt", true),
    ] {
        assert_eq!(reading.appraise(&url(link), link, false).doubt.is_some(), is_doubted, "{link}");
    }
}

fn link() -> impl Strategy<Value = String> {
    let pieces = [
        "/a", "/log", "/2024", "/03", "/", "?", "&", ";", "=", ",", "id", "sort", "utm_x", "1",
        "ع", "%",
    ];
    prop::collection::vec(select(pieces.to_vec()), 0..8)
        .prop_map(|pieces| format!("/p{}", pieces.concat()))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(12), ..ProptestConfig::default() })]

    #[test]
    fn a_path_without_a_doubt_is_never_skipped_and_no_link_is_before_it_has_waited(
        links in prop::collection::vec(link(), 1..30),
    ) {
        let page = adab_scan::scan(b"<p>Nothing", None, 1).unwrap();
        let (mut learner, mut from, mut doubt) = (Learner::default(), url("/"), None);
        for link in links {
            let link = without_sorting(without_tracking(url(&link)));
            let mut reading = learner.read(&from, doubt.as_ref(), &page);
            let appraisal = reading.appraise(&link, "More", false);
            reading.finish(None, false);

            let advice = learner.advise(&link, appraisal.doubt.as_ref(), false);
            prop_assert_eq!(matches!(advice, Advice::Skip(_)), appraisal.promise == Promise::Action);
            prop_assert_eq!(learner.advise(&link, None, true), Advice::Fetch);
            (from, doubt) = (link, appraisal.doubt);
        }
    }
}
