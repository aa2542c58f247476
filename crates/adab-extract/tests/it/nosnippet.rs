use proptest::prelude::*;

use crate::extract;

#[test]
fn marked_text_is_in_no_field_and_the_text_after_it_stays() {
    for marked in [
        "<span data-nosnippet>SECRET</span>",
        "<DIV DATA-NOSNIPPET=false><div>SECRET</div>SECRET</DIV>",
        "<h1 data-nosnippet>SECRET</h1>",
        "<a href=/x>link <i data-nosnippet>SECRET</i></a>",
        "<a href=/x><img data-nosnippet alt=SECRET></a>",
        "<div data-nosnippet><title>SECRET</title><meta name=description content=SECRET><a href=/x><img alt=SECRET></a></div>",
        "<p><span data-nosnippet><div>SECRET</div>SECRET</span></p>",
        "<p data-nosnippet><div>SECRET</div>SECRET</p>",
        "<div><span data-nosnippet>SECRET</div>SECRET</span>",
        "<b><span data-nosnippet>SECRET</b>SECRET</span>",
        "<b data-nosnippet><p>SECRET</b></p>",
        "<table data-nosnippet>SECRET<tr><td>SECRET</table>",
        "<table><div data-nosnippet><tr><td>SECRET</td></tr></div></table>",
        "<td data-nosnippet>SECRET</td>",
        "<form><form data-nosnippet>SECRET</form></form>",
        "<ul><li data-nosnippet>SECRET<ul><li>SECRET</ul>SECRET</ul>",
        "<div><p data-nosnippet>SECRET</div>",
        "<p data-nosnippet>SECRET",
        "<span data-nosnippet/>SECRET</span>",
        "<div data-nosnippet><script>'</div>'</script><!-- </div> -->SECRET</div>",
        "<svg data-nosnippet/><noscript data-nosnippet>SECRET</noscript>",
    ] {
        for depth in [0, 600] {
            let page =
                extract(&format!("{}<p>before</p>{marked}<p>after</p>", "<u-v>".repeat(depth)));
            assert!(!format!("{page:?}").contains("SECRET"), "{marked}");
            assert!(
                page.text.starts_with("before") && page.text.ends_with("after"),
                "{marked}: {}",
                page.text
            );
        }
    }
}

#[test]
fn a_mark_that_is_never_closed_or_is_on_the_body_covers_the_rest() {
    for html in [
        "<div><span data-nosnippet></div>SECRET",
        "<body data-nosnippet></body>SECRET",
        "SECRET<body data-nosnippet>",
    ] {
        assert_eq!(extract(html).text, "", "{html}");
    }
}

fn soup() -> impl Strategy<Value = String> {
    let tags = "p|div|b|a href=/|table|tr|td|li|ul|h1|pre|select|form|svg|math|template|frameset|body|button|nobr";
    prop::string::string_regex(&format!("(</?({tags})>|word |\0){{0,12}}")).unwrap()
}

proptest! {
    #![proptest_config(adab_testkit::seeded(400))]

    #[test]
    fn no_misnesting_lets_marked_text_out(before in soup(), inside in soup(), after in soup(), tag in "span|section|i|x-y") {
        let page = extract(&format!("{before}<{tag} data-nosnippet>{inside}SECRET</{tag}>{after}"));
        let shown = format!("{page:?}");
        prop_assert!(!shown.contains("SECRET"));
    }
}

#[test]
fn v2_text_that_a_script_writes_again_without_its_mark_is_still_withheld() {
    let served = "<p>open</p><div DATA-NOSNIPPET>SECRET of the <b>members’ room</b>, where the long words of the paid part are kept</div>";
    let rendered = "<p>open</p><p>Now: SECRET  of the</p><p>members’ room, where the long words of the paid part are kept</p><p>added</p>";
    let text =
        |rendered| adab_extract::extract_rendered(rendered, served, "https://a.example/").text;

    assert_eq!(text(rendered), "open\nadded");
    assert_eq!(
        text(&format!("{served}<p>the members’ room opens</p>")),
        "open\nthe members’ room opens"
    );
}

#[test]
fn a_shadow_root_is_read_and_a_marked_slot_covers_what_it_shows() {
    let host = |shadow: &str, light: &str| {
        format!("<x-y><template shadowrootmode=open>{shadow}</template>{light}</x-y>")
    };
    let page = [
        "<p>before</p>".into(),
        host("<p>shadow</p><slot></slot>", "<p>light</p>"),
        host("<div data-nosnippet><slot></slot></div>", "<p>SECRET</p>"),
        host(&host("<slot data-nosnippet></slot>", "<slot></slot>"), "<p>SECRET</p>"),
        "<template><p>unused</p></template><p>after</p>".into(),
    ];

    assert_eq!(extract(&page.concat()).text, "before\nshadow\nlight\nafter");
}

#[test]
fn an_unclosed_title_swallows_neither_the_text_nor_its_marks() {
    for end in ["", "<svg><title>icon</title></svg>"] {
        let page = extract(&format!("<title>News<p>open</p><p data-nosnippet>SECRET</p>{end}"));
        assert_eq!((page.title.as_deref(), &*page.text), (Some("News"), "open"));
    }
}

#[test]
fn u8_a_part_that_is_marked_as_paid_is_withheld() {
    let script =
        |part: &str| format!(r#"<script type=application/ld+json>{{"hasPart":{part},}}</script>"#);
    let body = "<p>open</p><div class='a paid' id=rest data-paid><p>SECRET</div>";
    for statement in [
        script(r#"{"isAccessibleForFree":false,"cssSelector":".paid"}"#),
        script(r##"[{"cssSelector": ["#other", "div#rest > p"], "isAccessibleForFree": "False"}]"##),
        script(r#"{"isAccessibleForFree":"https://schema.org/False","cssSelector":"[data-paid]"}"#),
        "<span itemprop=hasPart itemscope><meta itemprop=isAccessibleForFree content=false><meta itemprop=cssSelector content='.paid'></span>".into(),
    ] {
        let html = format!("{body}{statement}");
        assert_eq!(extract(&html).text, "open", "{statement}");
        assert!(adab_extract::has_nosnippet(&html));
        assert_eq!(adab_extract::extract_rendered(body, &html, "https://a.example/").text, "open");
    }
    let free = script(
        r#"[{"isAccessibleForFree":true,"cssSelector":".paid"},{"isAccessibleForFree":false,"cssSelector":".x"}]"#,
    );
    assert!(extract(&format!("{free}{body}")).text.contains("SECRET"));
}

#[test]
fn marked_text_is_not_given_away_by_a_formula_or_a_streamed_part() {
    for html in [
        "<math alttext=SECRET><mi data-nosnippet>SECRET</mi><annotation>SECRET</annotation></math>",
        "<span data-nosnippet><math alttext=SECRET></math><img class=tex alt=SECRET><script type=math/tex>SECRET</script></span>",
        "<div data-nosnippet><template id=B:1></template></div><div hidden id=S:1>SECRET</div>",
    ] {
        assert_eq!(extract(&format!("<p>open</p>{html}")).text, "open", "{html}");
    }
}
