//! Faults that other extractors have had, each in an otherwise ordinary page.

use crate::extract;

const OPENING: &str = "<p>The ferry leaves the northern pier at dawn, and it reaches the island before the market opens. \
    Most passengers bring their own bread, because the small kiosk on board closed some years ago.</p>";
const MIDDLE: &str = "<p>In winter the crossing takes longer, since the pilot has to keep well clear of the sandbanks. \
    The harbour board has promised a second boat, although nobody can say when it will be built.</p>";
const ENDING: &str = "<p>Bicycles travel free of charge, but carts and motor cars must be booked a full day ahead. \
    When fog closes the channel, a bell is rung at the pier and the notice board is changed.</p>";

fn text(body: &str) -> String {
    extract(&format!(
        "<title>Ferry notes</title><nav><a href=/>Home</a> <a href=/news>News</a></nav>{body}"
    ))
    .text
}

fn article(inside: &str) -> String {
    format!("<main><article><h1>Ferry notes</h1>{OPENING}{MIDDLE}{inside}{ENDING}</article></main>")
}

#[test]
fn what_stands_between_an_article_s_paragraphs_is_kept() {
    for (inside, expected) in [
        (
            "<div role=tabpanel><p>On Linux, wait.</div><div role=tabpanel hidden><p>On Windows, restart.</div>",
            "On Linux, wait.\nOn Windows, restart.",
        ),
        (
            "<table><tr><td class=linenos><pre>101\n102</pre><td><pre>let a = 1;\n<span class=comment>// more</span></pre></table>",
            "built.\nlet a = 1;\n// more",
        ),
        (
            "<div class=pre><a href=#l1 class=linenr> 1</a> The gate is shut.</div><div class=pre><a href=#l2 class=linenr> 2</a> Wait.</div>",
            "built.\nThe gate is shut.\nWait.",
        ),
        ("<table><tr><td>Drift<td><math alttext='10^{-3}'></math></table>", "Drift\t$10^{-3}$"),
        ("<details><summary>Dogs?</summary><p>They ride free.</details>", "Dogs?\nThey ride free."),
    ] {
        let text = text(&article(inside));
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn streamed_content_is_read() {
    let note = "<p>The author has written about boats, harbours and islands for this paper since she left the navy.</p>";
    let text = text(&format!(
        "<main><h1>Ferry notes</h1><template id=B:0></template><div>{note}</div></main><div hidden id=S:0>{OPENING}{MIDDLE}{ENDING}</div>"
    ));
    assert!(text.contains("The ferry leaves") && text.contains("Bicycles"), "{text}");
}

#[test]
fn long_dialogs_and_readers_comments_stay_out() {
    let clause = |n| {
        format!(
            "<p>UNWANTED {n}: by using this service you agree that we and our partners may keep and study data about your device.</p>"
        )
    };
    let clauses: String = (0..12).map(clause).collect();
    let comments: String = (0..4)
        .map(|n| {
            format!(
                "<details class=CommentBox open><summary>reader{n}</summary>{}</details>",
                clause(n)
            )
        })
        .collect();
    for body in [
        format!(
            "<main><h1>Ferry notes</h1>{OPENING}</main><footer><div role=dialog>{clauses}</div></footer>"
        ),
        format!("{}{comments}", article("")),
        format!("<a class=mw-jump-link href=#top>UNWANTED</a>{}", article("")),
    ] {
        let text = text(&body);
        assert!(text.contains("The ferry leaves") && !text.contains("UNWANTED"), "{text}");
    }
}

#[test]
fn what_follows_a_page_s_only_article_stays_out() {
    let text = text(&format!(
        "<div><h1>Ferry notes</h1><article>{OPENING}</article><a href=?print>Print</a><h2>See also</h2>\
        <div class=card><h3><a href=/b>Bicycles</a></h3>{ENDING}</div></div>"
    ));
    assert!(text.starts_with("Ferry notes\nThe ferry") && text.ends_with("years ago."), "{text}");
}

#[test]
fn the_replies_of_a_thread_are_its_text() {
    let post = |(n, text): (usize, &&str)| {
        let mark = if n > 0 { "itemprop=comment" } else { "" };
        format!(
            "<div class='topic-body crawler-post' {mark}><span>member{n}</span><div class=post itemprop=text>{text}</div></div>"
        )
    };
    let posts: String = [OPENING, MIDDLE, ENDING].iter().enumerate().map(post).collect();
    let text = text(&format!("<div role=main><h1>Which boat?</h1>{posts}</div>"));
    assert!(
        ["The ferry", "In winter", "Bicycles"].iter().all(|words| text.contains(words)),
        "{text}"
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_reference_cases_give_what_they_should() {
    let cases =
        std::fs::read_to_string(adab_testkit::shared("reference/page-cases.jsonl")).unwrap();
    let mut checked = 0;
    for case in cases.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()) {
        if !["text", "license", "language"].contains(&case["kind"].as_str().unwrap()) {
            continue;
        }
        let page = extract(case["input"].as_str().unwrap());
        let language = adab_extract::language(&page.text, page.declared_language.as_deref());
        for claim in case["right"].as_str().unwrap().split("; text ") {
            let claim = claim.trim_start_matches("text ").replace("\\n", "\n");
            let mut quoted = claim.split('\'').skip(1).step_by(2);
            let holds = match claim.split(' ').collect::<Vec<_>>()[..] {
                ["has", ..] => quoted.all(|words| page.text.contains(words)),
                ["lacks", ..] => !quoted.any(|words| page.text.contains(words)),
                ["license", "is", name] => {
                    page.license.as_ref().map_or("None", |it| it.as_str()) == name
                }
                ["language", "is", tag] => language == Some(tag),
                _ => page.text.contains("The speed is $v=d/t$ on") || page.text.contains("10^{-3}"),
            };
            assert!(holds, "{}: {claim}\n{}", case["name"], page.text);
            checked += 1;
        }
    }
    assert!(checked >= 18);
}
