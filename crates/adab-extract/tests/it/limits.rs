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
fn markup_that_multiplies_its_elements_is_cut_short() {
    let open: String = (0..200).map(|n| format!("<b id={n}>")).collect();
    let page = extract(&format!("<p>{open}{}", "<p>x".repeat(5000)));
    assert!(page.truncated && page.text.starts_with('x'));
}

proptest! {
    #![proptest_config(adab_testkit::seeded(400))]

    #[test]
    fn any_markup_gives_a_share_between_0_and_1(
        html in "(</?(p|a|a href=x rel=license|b|td|table|svg|math|mi|title|script|style|textarea|plaintext|select|template|frameset|noscript|pre|main|nav|h1|img)/?>|<!--|-->|<!\\[CDATA\\[|&#x?[0-9]{1,7}|&am|[<>\"= \0\r\nعé漢]){0,40}"
    ) {
        let page = extract(&html);
        adab_extract::language(&page.text, Some(&html));
        prop_assert!((0.0..=1.0).contains(&page.main_share));
    }
}
