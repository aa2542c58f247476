//! The signals' own standards, case by case.

use adab_policy::signals::{self, Directives};
use adab_policy::*;

use crate::{headers, now, policy, url};

/// The initials of the purposes that the signals restrict.
fn refused(signals: &[Signal], path: &str) -> String {
    let verdicts = judge(signals, &url(path), &policy(), now());
    let is_refused =
        |&(purpose, _): &(&Purpose, char)| verdicts.get(*purpose).decision != Decision::Fetch;
    Purpose::ALL
        .iter()
        .zip(['t', 's', 'a'])
        .filter(is_refused)
        .map(|(_, initial)| initial)
        .collect()
}

fn in_header(name: &str, value: &str) -> Vec<Signal> {
    signals::in_headers(&headers(&[(name, value)]), &url("/"))
}

fn in_page(head: &str, path: &str) -> Vec<Signal> {
    signals::in_response(
        &headers(&[("content-type", "text/html")]),
        head.as_bytes(),
        &url(path),
        &policy(),
    )
    .unwrap()
}

#[test]
fn u4_content_usage_refuses_however_it_is_spelt_and_by_its_older_labels() {
    for (value, expected) in [
        ("train-ai=y, search=n", "s"),
        ("train-ai=y, train-ai, search=n, search=\"n\"", "s"),
        ("train-ai;allow=n, train-ai=y", ""),
        ("train-ai;has;parameters=\"?\";", ""),
        ("train-ai=no", "t"),
        ("train-ai=N", "t"),
        ("Train-AI=n, search=n", "ts"),
        ("train-ai=n,", "t"),
        ("train-ai=y, train-genai=n", "t"),
        ("bots=y, train-ai=n", "t"),
        ("ai-use=n;reason=x", "a"),
        ("tdm=n", "ta"),
    ] {
        assert_eq!(refused(&in_header("content-usage", value), "/"), expected, "{value}");
    }
}

#[test]
fn u3_a_longer_content_usage_path_lifts_only_the_uses_that_it_names() {
    let text = "User-Agent: *\nAllow: /\nContent-Usage: train-ai=n\nContent-Usage: /ai-ok/ train-ai=y\n\
                Content-Usage: /other/ search=y\nContent-Usage: /tie/ search=y\nContent-Usage: /tie/ search=n";
    let robots = RobotsFile::read(text.as_bytes(), &policy());
    let under = |path| refused(&robots.signals(&url(path)), path);
    assert_eq!(["/test", "/ai-ok/test", "/other/x", "/tie/x"].map(under), ["t", "", "t", "ts"]);
}

#[test]
fn u3_content_signal_is_read_as_people_write_it() {
    for value in [
        "search=yes,ai-train=no,use=reference",
        "search=yes ai-train=no",
        "AI-Train = “No”",
        "search=yes، ai-train=no",
    ] {
        assert_eq!(refused(&in_header("content-signal", value), "/"), "t", "{value}");
    }
}

#[test]
fn u8_a_word_before_a_colon_is_a_crawler_unless_it_is_a_directive() {
    let read = |value| Directives::read(&in_header("x-robots-tag", value), "adab", now());
    assert_eq!(read("max-snippet: 0").max_snippet, Some(0));
    assert_eq!(read("ADAB: max-snippet:20, max-snippet:50").max_snippet, Some(20));
    for value in [
        "otherbot: noindex, nofollow",
        "googlebot: max-snippet:20",
        "max-image-preview:none",
        "max-snippet:-1",
    ] {
        assert_eq!(read(value), Directives::default(), "{value}");
    }
    for value in ["new-key:value, noindex", "new-key: 1 noindex", "a:b, c:d,noindex"] {
        assert!(read(value).noindex, "an unknown key cancels nothing: {value}");
    }
    let switched = read("otherbot: noindex, adab: nofollow, noai");
    assert_eq!([switched.noindex, switched.nofollow, switched.noai], [false, true, true]);
}

#[test]
fn u8_unavailable_after_is_read_in_every_date_form() {
    for date in [
        "Fri, 25 Jun 2010 15:00:00 GMT",
        "Friday, 25-Jun-10 15:00:00 GMT",
        "25 Jun 2010 07:00:00 PST",
        "25-Jun-2010 15:00:00 UTC",
        "2010-06-25T18:00:00+03:00",
        "2010-06-25 15:00",
    ] {
        let read = Directives::read(
            &in_header("x-robots-tag", &format!("unavailable_after: {date}, noai")),
            "adab",
            now(),
        );
        assert_eq!(read.unavailable_after, "2010-06-25T15:00:00Z".parse().ok(), "{date}");
        assert!(read.noindex && read.noai, "{date}");
    }
}

#[test]
fn u5_a_1_from_any_source_reserves_and_no_other_value_does() {
    let file = |value: &str| {
        let text = format!(r#"[{{"location": "/*.html$", "tdm-reservation": {value}}}]"#);
        TdmFile::read(text.as_bytes()).signals(&url("/a.html"))
    };
    let header = |value| in_header("tdm-reservation", value);
    for (signals, expected) in [
        ([file("1"), header("0")], "ta"),
        ([file("\"1\""), header("true")], "ta"),
        ([header("0"), in_page("<meta name=tdm-reservation content=1>", "/")], "ta"),
        ([file("0"), header("true")], ""),
        ([file("2"), header("10")], ""),
    ] {
        assert_eq!(refused(&signals.concat(), "/a.html"), expected, "{signals:?}");
    }
}

#[test]
fn u14_an_rsl_licence_permits_a_closed_list_and_its_narrowest_scope_decides() {
    let under = |contents: &str, path| {
        let script = format!(
            "<script type=application/rsl+xml><rsl xmlns='https://rslstandard.org/rsl'>{contents}</rsl></script>"
        );
        refused(&in_page(&script, path), path)
    };
    let content =
        |path, terms| format!("<content url='{path}'><license>{terms}</license></content>");
    for (terms, expected) in [
        ("", ""),
        ("<permits type='usage'>search ai-input</permits>", "t"),
        ("<permits type='usage'>all</permits><prohibits type='usage'>ai-train</prohibits>", "t"),
        ("<permits type='usage'>ai-all</permits><payment type='free'/>", "s"),
        ("<payment type='subscription'/>", "tsa"),
        ("<permits type='user'>education</permits>", "tsa"),
        ("<payment/>", ""),
        ("<payment><standard>https://rslcollective.org/license</standard></payment>", "tsa"),
        ("<payment><custom>https://a.example/terms</custom></payment>", "tsa"),
        (
            "<payment><standard>https://creativecommons.org/licenses/by/4.0/</standard></payment>",
            "",
        ),
        ("<prohibit type=”usage”>ai-train</prohibit>", "t"),
        ("<forbids>ai-train</forbids>", "tsa"),
        ("<prohibits>ai-training</prohibits>", "tsa"),
        (
            "<permits>search</permits></license><cc:license>x</cc:license><license><permits>search</permits>",
            "ta",
        ),
        ("<permits>search</permits></license><license><payment type='crawl'/>", "ta"),
    ] {
        assert_eq!(under(&content("/", terms), "/"), expected, "{terms}");
    }
    let no_training = "<license><prohibits>ai-train</prohibits></license></content>";
    assert_eq!(
        under(&format!("<content url='https://source.example/story'>{no_training}"), "/copy"),
        "t"
    );
    assert_eq!(under(&format!("{}<content url=”/a”>{no_training}", content("/", "")), "/a"), "t");
    assert_eq!(under("", "/"), "tsa");
    let nested = content("/", "<prohibits type='usage'>all</prohibits>") + &content("/free/", "");
    assert_eq!([under(&nested, "/a"), under(&nested, "/free/a")], ["tsa", ""]);
    assert_eq!(
        under("<content url='/' server='https://a.example/'><license/></content>", "/"),
        "tsa"
    );
}

#[test]
fn u15_every_iptc_prohibition_refuses_mining() {
    let value = |value| {
        [Signal::new(
            Source::Embedded,
            signals::name::DATA_MINING,
            format!("http://ns.useplus.org/ldf/vocab/DMI-{value}"),
        )]
    };
    let values = [
        "PROHIBITED",
        "PROHIBITED-GENAIMLTRAINING",
        "PROHIBITED-SEECONSTRAINT",
        "ALLOWED",
        "UNSPECIFIED",
    ];
    assert_eq!(values.map(|it| refused(&value(it), "/")), ["tsa", "ta", "ta", "", ""]);
}

#[test]
fn u15_each_c2pa_entry_refuses_its_own_use() {
    let entry = |value| [Signal::new(Source::Embedded, signals::name::TRAINING_MINING, value)];
    let values = [
        "data_mining=notAllowed",
        "ai_generative_training=constrained",
        "ai_inference=notAllowed",
        "ai_training=allowed",
    ];
    assert_eq!(values.map(|it| refused(&entry(it), "/")), ["ta", "t", "a", ""]);
}

#[test]
fn u14_a_licence_covers_its_file_and_its_item_of_a_feed() {
    let licence = "<rsl:content url='https://b.example/1'><rsl:license><rsl:prohibits>ai-train</rsl:prohibits></rsl:license></rsl:content>";
    let in_body = |body: &str| {
        refused(&signals::in_body(body.as_bytes(), None, None, &url("/x"), &policy()), "/x")
    };
    assert_eq!(in_body(&format!("GIF89a<x:xmpmeta><rsl:rsl>{licence}</rsl:rsl></x:xmpmeta>")), "t");

    let feed = format!(
        "<rss><channel><item><link>/1</link>{licence}<enclosure url='/1.mp3'/></item>\
         <item><link>/2</link><media:content url='/2.jpg'/></item></channel></rss>"
    );
    let entries = adab_scan::read_sitemap(feed.as_bytes()).unwrap().entries;
    let under = |entry| refused(signals::in_feed_item(entry, &url("/any")).as_slice(), "/any");
    assert_eq!(entries.iter().map(under).collect::<Vec<_>>(), ["t", "t", ""]);
    assert_eq!(in_body(&feed), "t");
}

#[test]
fn u5_an_evident_reservation_reserves_in_whatever_shape_it_comes() {
    let under = |text: &str, path| {
        let kept = Document::Tdmrep.keep(&url(Document::TDMREP_PATH), None, text.as_bytes());
        let file = TdmFile::read(if kept == Kept::Whole { text.as_bytes() } else { b"" });
        refused(&file.signals(&url(path)), path)
    };
    for whole_site in [
        r#"{"tdm-reservation": 1}"#,
        r#"{"tdm": {"reservation": 1}}"#,
        r#"{"TDM_Reservation": true, "note": "a, ]",}"#,
        r#"[{"location": "/", "tdm-reservation": 0}, {"tdm-reservation": "1"}]"#,
        "[{“location”: “/”, “tdm-reservation”: 1}] // ours",
    ] {
        assert_eq!(under(whole_site, "/b"), "ta", "{whole_site}");
    }
    for part in [
        r#"{"policies": [{"location": "/a", "tdm-reservation": 1}]}"#,
        r#"[{"location": "/a", "tdm_reservation": 1,},]"#,
        r#"[{"location": ["/c", "/a"], "tdm": {"reservation": true}}]"#,
        r#"{"/a": {"tdm-reservation": 1}}"#,
    ] {
        assert_eq!([under(part, "/a"), under(part, "/b")], ["ta", ""], "{part}");
    }
    for other in [
        r#"{"error": 404, "reservation": 1}"#,
        "<p>tdm-reservation: 1",
        r#"{"tdm-reservation": false}"#,
    ] {
        assert_eq!(under(other, "/a"), "", "{other}");
    }
}

#[test]
fn u8_bings_directives_count_for_everyone_for_the_token_and_as_a_ban_on_bingbot() {
    for (value, expected) in [
        ("ai-training:disallow", "t"),
        ("AI-Grounding: disallowextended", "a"),
        ("ai-training:allow, ai-grounding:disallow", "a"),
        ("ai-training:disallow, noindex, noai", "tsa"),
        ("adab: ai-training:disallow", "t"),
        ("Bingbot: ai-training:disallow, noindex", "t"),
        ("otherbot: ai-training:disallow", ""),
    ] {
        assert_eq!(refused(&in_header("x-robots-tag", value), "/"), expected, "{value}");
    }
    let for_bing = "<meta name=Bingbot content=ai-training:disallow>";
    assert_eq!(refused(&in_page(for_bing, "/"), "/"), "t");
    assert_eq!(refused(&in_page(&format!("{for_bing}<meta name=adab content=all>"), "/"), "/"), "");
}

#[test]
fn u8_a_meta_tag_with_broken_quotes_refuses_and_logs_nothing_of_the_page() {
    for tag in [
        r#"<meta name="robots" content="index, noai>"#,
        r#"<meta name='robots' content='noai />"#,
        r#"<meta name="robots" content="noai”>"#,
        r#"<meta name="robots content="noai">"#,
        r#"<meta name="robots” content=”max-snippet:50, noai”>"#,
        "<meta name=“robots” content=“index, noai”>",
        r#"<meta content="noai name="robots">"#,
        r#"<meta name="tdm-reservation" content="1>"#,
        r#"<meta name="tdm-reservation" content="1"#,
        r#"<meta name="robots" content="index><meta name="tdm-reservation" content="1">"#,
    ] {
        for rest in ["\nsecret <p>secret", r#"<p>secret, noindex <a href="/a">secret</a> it's"#] {
            let signals = in_page(&format!("{tag}{rest}"), "/");
            assert_eq!(refused(&signals, "/"), "ta", "{tag}{rest}");
            assert!(!format!("{signals:?}").contains("secret"), "{signals:?}");
        }
    }
}
