use adab_extract::{Options, TextFormat, extract_with, training};
use proptest::prelude::*;

use crate::{PROSE, extract};

#[test]
fn text_under_very_deep_nesting_is_still_read() {
    for tag in ["<div>", "<b>", "<ul><li>", "<table><tr><td>"] {
        let page = extract(&format!("{}{PROSE}<script>code</script>", tag.repeat(1000)));
        assert_eq!((&*page.text, page.truncated), (PROSE, false), "{tag}");
    }
}

#[test]
fn a_tag_with_very_many_attributes_is_read_to_its_end() {
    let attributes: String = (0..20_000).map(|n| format!(" a{n}=1")).collect();
    assert_eq!(
        extract(&format!("<p{attributes} data-nosnippet>no</p><p{attributes}>yes")).text,
        "yes"
    );
}

#[test]
fn a_page_of_too_many_elements_is_cut_short() {
    let page = extract(&format!("<p>{PROSE}{}more", "<img>".repeat(1_000_000)));
    assert_eq!((&*page.text, page.truncated), (PROSE, true));
}

#[test]
fn the_model_was_trained_on_the_features_that_it_is_given() {
    assert_eq!(training::lines(PROSE, "").columns, training::trained_columns());
}

proptest! {
    #![proptest_config(adab_testkit::seeded(400))]

    #[test]
    fn any_markup_gives_a_share_between_0_and_1(
        html in "(</?(p|a|a href=x rel=license|b|td|table|svg|math|mi|title|script|style|textarea|plaintext|select|template|frameset|noscript|pre|main|nav|h1|img|ol|li|tr|th|blockquote|sup|code|a href=#n|p id=n|span class=ln|span data-math=x|slot|i slot=a|slot name=a|x-y|template shadowrootmode=open|br|dt id=a)/?>|<!--|-->|<!\\[CDATA\\[|&#x?[0-9]{1,7}|&am|[<>\"= \0\r\nعé漢1]){0,60}"
    ) {
        let page = extract(&html);
        adab_extract::language(&page.text, Some(&html));
        prop_assert!((0.0..=1.0).contains(&page.main_share));
        let options = Options { format: TextFormat::Markdown, whole_body: true, ..Options::default() };
        let page = extract_with(&html, "", &options);
        prop_assert!(page.sections.iter().all(|section| page.text.get(section.range.clone()).is_some()));
    }
}
