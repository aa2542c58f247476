use adab_scan::{Fact, Limit, MAX_LINKS, scan};

use crate::page;

fn metas(html: &str) -> Vec<String> {
    page(html).metas.iter().map(|meta| format!("{}={}", meta.name, meta.content)).collect()
}

fn json_paywall(json: &str) -> bool {
    page(format!("<script type='application/ld+json'>{json}</script>")).paywall.is_some()
}

#[test]
fn c20_meta_tags_are_found_in_any_letter_case() {
    assert_eq!(
        metas(r#"<META NAME=" ROBOTS " CONTENT="NoIndex,NoFollow">"#),
        ["robots=NoIndex,NoFollow"]
    );
}

#[test]
fn c21_meta_tags_are_read_as_a_browser_reads_them() {
    assert_eq!(metas(r#"<!-- <meta name="robots" content="noindex"> -->"#), [""; 0]);
    assert_eq!(metas(r#"<meta name="robots"content="noindex">"#), ["robots=noindex"]);
    assert_eq!(metas("<meta content=noindex name=robots>"), ["robots=noindex"]);
}

#[test]
fn c23_tdm_and_header_equivalents_count_anywhere_in_the_document() {
    let html = "<meta name=tdm-reservation content=1><meta name=description content=x><body><p>
        <noscript><meta http-equiv=X-Robots-Tag content=noai></noscript>
        <meta http-equiv=content-language content=ar><svg><meta name=ExampleBot content=none>";
    assert_eq!(metas(html), ["tdm-reservation=1", "x-robots-tag=noai", "examplebot=none"]);
    assert_eq!(page(html).metas.iter().map(|meta| meta.line).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn rsl_links_and_scripts_are_facts_with_lines() {
    let page = page(
        "<link rel=license href=/cc>\n<link rel=License type='application/rsl+xml' href=/l.xml>
        <script type=application/rsl+xml> <rsl>&amp;</rsl> </script>",
    );
    assert_eq!(page.rsl_links, [Fact { raw: "/l.xml".into(), line: 2 }]);
    assert_eq!(page.rsl_inline, [Fact { raw: "<rsl>&amp;</rsl>".into(), line: 3 }]);
}

#[test]
fn a_page_level_paywall_is_found_however_the_json_is_written() {
    for json in [
        r#"{"@type":"NewsArticle","isAccessibleForFree":false}"#,
        r#"[{"@type":"Person"},{"isAccessibleForFree" : "False"}]"#,
        r#"{"@graph":[{"@type":["Article"],"isAccessibleForFree":"https:\/\/schema.org\/False"}]}"#,
        r#"{"mainEntity":{"schema:isAccessibleForFree":{"@id":"schema:False"}}}"#,
        "//<![CDATA[\n{\"headline\":\"a\n\\\"}\",\"isAccessibleForFree\":False,}\n//]]>",
        r#"{"hasPart":{"isAccessibleForFree":true},"isAccessibleForFree":false"#,
    ] {
        assert!(json_paywall(json), "{json}");
    }
    let html = "\n<script type=application/ld+json>{\n\"isAccessibleForFree\":false}</script>";
    assert_eq!(
        page(html).paywall,
        Some(Fact { raw: "isAccessibleForFree: false".into(), line: 3 })
    );
}

#[test]
fn parts_neighbours_events_and_prose_make_no_paywall() {
    for json in [
        r#"{"isAccessibleForFree":true,"other":false}"#,
        r#"{"hasPart":{"isAccessibleForFree":false}}"#,
        r#"{"@graph":[{"hasPart":[{"isAccessibleForFree":"False"}]}]}"#,
        r#"{"itemListElement":[{"isAccessibleForFree":false}]}"#,
        r#"{"isAccessibleForFree":false,"@type":["MusicEvent"]}"#,
        r#"{"@type":"Place","isAccessibleForFree":false}"#,
        r#"{"text":"set \"isAccessibleForFree\": false"}"#,
    ] {
        assert!(!json_paywall(json), "{json}");
    }
    assert_eq!(page(r#"<pre>{"isAccessibleForFree":false}</pre>"#).paywall, None);
}

#[test]
fn microdata_counts_at_page_level_only() {
    let flag = "<meta itemprop=isAccessibleForFree content=false>";
    for (html, expected) in [
        (format!("<article itemscope>{flag}</article>"), true),
        (format!("<div itemscope><div itemprop=author itemscope><p><div></div></div>{flag}"), true),
        ("<link itemprop=isAccessibleForFree href=https://schema.org/False>".into(), true),
        ("<span itemprop=isAccessibleForFree> False </span>".into(), true),
        (format!("<div itemscope><div itemprop=hasPart itemscope><div></div>{flag}</div>"), false),
        (format!("<div itemscope itemtype=https://schema.org/Event>{flag}</div>"), false),
        (flag.replace("false", "true"), false),
    ] {
        assert_eq!(page(&html).paywall.is_some(), expected, "{html}");
    }
}

#[test]
fn a_paywall_below_the_depth_limit_refuses_the_page() {
    let html = format!(
        "<script type=application/ld+json>{}{{\"isAccessibleForFree\":false",
        "[".repeat(500)
    );
    assert_eq!(scan(html.as_bytes(), None, MAX_LINKS), Err(Limit::JsonDepth));
}
