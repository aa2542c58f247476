use proptest::prelude::*;

use super::*;

fn refusing(text: &str) -> RefusedText {
    let mut refused = RefusedText::default();
    refused.add(&Fingerprints::of_text(text).unwrap(), false);
    refused
}

const PLAIN: &str = "The river's bed lies dry for a week each autumn, when the upper dam is shut.\n\
    Walk it from the mill\nBring boots and a stick\nYear\tDays dry\nlet days = 7;\nNobody knows who first did so.";

#[test]
fn u17_markdown_has_the_words_of_the_plain_text() {
    let markdown = "# Own heading\n\nThe **river**'s [bed lies](https://a.test/Bed_(river)) dry for a week each \
        autumn, ![a photo of it](a.png) when the *upper* dam is shut.\n\n1. Walk it from the mill\n2. Bring boots \
        and a stick\n\n| Year | Days dry |\n|---|---|\n\n```rust\nlet days = 7;\n```\n\n> Nobody knows who first did so.\n\nOwn end.";
    assert_eq!(refusing(PLAIN).cut(markdown).unwrap(), "# Own heading\n\nOwn end.");
}

#[test]
fn u17_text_without_spaces_is_found_too() {
    let post = "每年春天河水都会离开河床一个星期，村里人就把山羊赶到山上去吃草。";
    assert_eq!(
        refusing(post).cut(&format!("他写道：{post}我不信。")).unwrap(),
        "他写道：[…]我不信。"
    );
}

#[test]
fn u17_escaped_html_in_a_feed_or_an_api_is_read() {
    let escaped =
        PLAIN.replace('\'', "&amp;#8217;").replace('\n', "&lt;br&gt;").replace('w', "\\u0077");
    let text = loose_text(None, format!("<item>{escaped}</item>").as_bytes()).unwrap();
    assert_eq!(refusing(PLAIN).find(&text).other_words, 0);
}

#[test]
fn u17_only_what_most_pages_hold_is_spared() {
    let holder = format!("{}\n{PLAIN}", "Words of its own. ".repeat(20));
    for (holders, others, is_spared) in
        [(1, 0, false), (2, 0, true), (2, 1, false), (3, 3, false), (4, 3, true)]
    {
        let mut refused = refusing(PLAIN);
        refused.spare_boilerplate(&[vec![&*holder; holders], vec!["Other."; others]].concat());
        assert_eq!(refused.is_empty(), is_spared, "{holders} of {}", holders + others);
    }
}

#[test]
fn u17_the_end_of_a_long_book_is_found() {
    let words: Vec<String> = (0..250_000).map(|n| format!("w{n}")).collect();
    assert!(refusing(&words.join(" ")).cut(&words[240_003..240_023].join(" ")).is_some());
}

#[test]
fn u17_a_whole_book_on_one_page_owns_no_text() {
    let role = |path| Role::of_url(&format!("https://book.example{path}").parse().unwrap());
    assert_eq!([role("/print.html"), role("/print")], [Role::View, Role::Original]);
}

#[test]
fn u17_a_passage_is_cut_out_of_html_and_the_markup_stays() {
    let post = PLAIN.lines().next().unwrap();
    let marked = post.replace("river's bed", "<a href=/r>river&#8217;s <b>be</b>d</a>");
    let html = format!(
        "<meta name=description content=\"{post}\"><p>Ours &amp; theirs.<p>{marked}</p><p>More."
    );
    assert_eq!(
        refusing(PLAIN).cut_html(&html).unwrap(),
        "<p>Ours &amp; theirs.<p>[…]<a href=/r><b></b></a></p><p>More."
    );
}

/// Stored fingerprints must match in every later release.
#[test]
fn the_hashes_never_change() {
    let text = "one two three four five six seven eight nine ten eleven twelve thirteen";
    let stored = serde_json::to_string(&Fingerprints::of_text(text).unwrap()).unwrap();
    assert_eq!(stored, r#"{"windows":"mDGTanuTq+s"}"#);
}

proptest! {
    #![proptest_config(adab_testkit::seeded(200))]

    #[test]
    fn u17_no_twenty_words_in_a_row_are_left(start in 0usize..80, length in 20usize..60, gap in "[ \n]") {
        let words: Vec<String> = (0..140).map(|n| format!("refused{n}")).collect();
        let text = format!("Own start.\n{}\nOwn end.", words[start..start + length].join(&gap));
        let rest = refusing(&words.join(" ")).cut(&text).unwrap();
        prop_assert!(rest.starts_with("Own start.") && rest.ends_with("Own end."));
        let most_left = if gap == " " { 0 } else { 14 };
        prop_assert!(rest.matches("refused").count() <= most_left);
    }

    #[test]
    fn any_text_can_be_cut_out_of_any_other(
        post in "([a-c茶]{1,2}[ \n.`|!\\[\\]()]{1,3}){0,60}",
        around in "[a茶 \n`&#;<>\\\\u!\\[\\]()]{0,30}",
    ) {
        let Some(fingerprints) = Fingerprints::of_text(&post) else { return Ok(()) };
        let mut refused = RefusedText::default();
        refused.add(&fingerprints, false);
        let text = format!("{post}\n{around}\n{post}");
        let passages = refused.find(&text);
        let rest = passages.remove_from(&text);
        prop_assert!(rest.is_char_boundary(passages.offset_after(&text)(text.len())));
        prop_assert_eq!(markup::without_markup(&text, markup::Markup::Blanked).len(), text.len());
        refused.cut_html(&text);
    }
}
