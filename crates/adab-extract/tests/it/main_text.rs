use crate::{PROSE, extract};

fn news(paragraph: &str) -> String {
    format!(
        r#"<meta property=og:type content=article><body class=has-sidebar>
        <div class=top><a href=/>Home</a> <a href=/world>World</a></div>
        <div class=cookieBar>{PROSE}</div>
        <div><h1>Flood</h1><p>{paragraph}</p>
          <figure><img src=a.jpg><figcaption>A field</figcaption></figure>
          <p><a href=/other>Another story that you may like</a></p>
          <h2>Later</h2><p>{paragraph}<span style="display: none">unseen</span></p></div>
        <div id=comments><p>{PROSE}</p><p>{PROSE}</p><p>{PROSE}</p></div><footer>{PROSE}</footer>"#
    )
}

#[test]
fn an_article_comes_without_what_surrounds_it_in_any_script() {
    for paragraph in [
        PROSE,
        "ارتفع منسوب النهر طوال الليل، وفي الصباح كانت الحقول المنخفضة كلها تحت الماء.",
        "河水整夜上涨，到了早晨，低处的田地已经全部被淹没。",
    ] {
        let page = extract(&news(paragraph));
        assert_eq!(page.text, format!("{paragraph}\nLater\n{paragraph}"));
        assert_eq!(page.headings, ["Flood", "Later"]);
        assert!((0.15..0.4).contains(&page.main_share), "{}", page.main_share);
    }
}

#[test]
fn a_manual_keeps_its_lists_tables_boxes_and_code() {
    let page = extract(&format!(
        r##"<nav><a href=/>Index</a></nav><main><h1><a class=header href=#setup>Setup</a></h1>
        <ul><li><a href=#one>One</a><li><a href=#two>Two</a></ul>
        <div><p>{PROSE}</p><p>{PROSE}</p></div><div class=sidebar>Tip: wait.</div>
        <table><tr><th>Key<th>Default<th>Unit<tr><td>delay<td><td>s</table>
        <pre>fn main() {{
    <span class=comment>// a &lt; b</span>
}}</pre><button>Copy</button></main>"##
    ));
    let rest = "Tip: wait.\nKey\tDefault\tUnit\ndelay\t\ts\nfn main() {\n    // a < b\n}";
    assert_eq!(page.text, format!("Setup\nOne\nTwo\n{PROSE}\n{PROSE}\n{rest}"));
}

#[test]
fn words_are_joined_and_parted_as_a_browser_shows_them() {
    let page = extract(
        "<p>un<b>bro</b>ken\n <i>and</i>&nbsp;hy&shy;phen<br><ruby>漢<rt>kan</rt></ruby>字 می\u{200C}رود\x1b",
    );
    assert_eq!(page.text, "unbroken and hyphen\n漢字 می\u{200C}رود");
}

#[test]
fn a_short_page_is_not_mistaken_for_its_footer() {
    let footer = format!("<footer><p>{PROSE}</p><p>{PROSE}</p></footer>");
    assert_eq!(extract(&format!("<h1>Hours</h1><p>9 to 5</p>{footer}")).text, "Hours\n9 to 5");
    assert_eq!(
        extract(&format!("<ul><li><a href=a>A</a><li><a href=b>B</a></ul>{footer}")).text,
        "A\nB"
    );
}

#[test]
fn marks_that_would_leave_no_text_are_not_believed() {
    for wrapper in ["<div class=widget>", "<div hidden>"] {
        let body = format!("{wrapper}<p>{PROSE}</p></div>").repeat(10);
        let page = extract(&format!("<meta property=og:type content=article><div>{body}</div>"));
        assert_eq!(page.text, [PROSE; 10].join("\n"));
    }
}

#[test]
fn an_empty_script_tag_in_xhtml_does_not_swallow_the_page() {
    assert_eq!(
        extract(
            "<?xml version='1.0'?><html><head><script src='a.js'/></head><body>Text</body></html>"
        )
        .text,
        "Text"
    );
}

#[test]
fn a_long_reference_loses_none_of_its_entries() {
    let entry = |n| {
        format!(
            "<dl><dt id=f{n}>os.f{n}()</dt><dd><p>{n}: {PROSE}</p><p>Added in 3.{n}.</p></dd></dl>"
        )
    };
    for (head, count) in [("<meta name=generator content=Docutils>", 30), ("", 1500)] {
        let entries: String = (0..count).map(entry).collect();
        let page = extract(&format!(
            "{head}<nav><a href=/>Index</a></nav><div role=main><section id=os><h1>os</h1>{entries}</section></div>"
        ));
        assert_eq!(page.text.lines().count(), 1 + 3 * count);
        assert_eq!(
            (page.sections.len(), page.sections[0].anchor.as_deref()),
            (1 + count, Some("os"))
        );
    }
}

#[test]
fn a_short_article_is_not_padded_with_the_teasers_after_it() {
    let teasers: String = (0..30).map(|n| format!("<p><a href=/{n}>{n}: {PROSE}</a>")).collect();
    let head = "<meta property=og:type content=article><h1>Flood</h1>";
    let page = extract(&format!("{head}<div><p>{PROSE}</p><div>Related:</div>{teasers}</div>"));
    assert_eq!(page.text, PROSE);
}

#[test]
fn a_news_flash_is_its_headline_and_not_the_site_s_name() {
    let page = extract(
        "<title>The Kettle | Home</title><meta property=og:site_name content='The Kettle | Home'>
        <meta property=og:title content='The Kettle'><meta property=og:type content=article>
        <nav><h1>The Kettle</h1></nav><article><h1>The river has risen</h1></article>",
    );
    assert_eq!([&page.text, &page.title.unwrap()], ["The river has risen"; 2]);
}
