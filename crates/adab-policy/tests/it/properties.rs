//! What holds for any input.

use std::time::Duration;

use adab_policy::*;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{headers, now, policy, url};

/// Text made of the pieces that the parsers look for.
fn soup() -> impl Strategy<Value = String> {
    let pieces = "noindex|adab|max-snippet|unavailable_after|ai-train|train-ai|search|use|no|n|1|0|-|.|=|:|,|;| |/|*|$|%|\
                  %d8|?|#|@|<|>|\"|“|،|ع|İ|Fri|25 Jun 2010|99999999999999999999|max-age=|http://|a.example|[|]|jsessionid=";
    let pieces: Vec<&str> = pieces.split('|').collect();
    prop::collection::vec(select(pieces), 0..10).prop_map(|pieces| pieces.concat())
}

fn signals_in(text: &str) -> Vec<Signal> {
    let names = [
        "x-robots-tag",
        "content-signal",
        "content-usage",
        "tdm-reservation",
        "tdm-policy",
        "link",
    ];
    let robots =
        format!("User-agent: *\nContent-Signal: {text}\nContent-Usage: {text}\nLicense: {text}");
    let file = serde_json::json!([{"location": text, "tdm-reservation": text, "tdm-policy": text}]);
    [
        signals::in_headers(&headers(&names.map(|name| (name, text))), &url("/")),
        RobotsFile::read(robots.as_bytes(), &policy()).signals(&url("/")),
        TdmFile::read(file.to_string().as_bytes()).signals(&url("/")),
    ]
    .concat()
}

proptest! {
    #![proptest_config(adab_testkit::seeded(1000))]

    #[test]
    fn u10_no_header_makes_a_verdict_less_restrictive(first in soup(), second in soup()) {
        let mut signals = signals_in(&first);
        let before = judge(&signals, &url("/"), &policy(), now());
        signals.extend(signals_in(&second).into_iter().filter(|signal| signal.source == Source::Header));
        let after = judge(&signals, &url("/"), &policy(), now());
        for &purpose in Purpose::ALL {
            prop_assert!(after.get(purpose).decision >= before.get(purpose).decision);
        }
    }

    #[test]
    fn i2_a_parsed_url_is_ascii_without_user_information_and_parses_to_itself(text in soup()) {
        for text in [format!("http://{text}"), format!("a.example/{text}"), text] {
            let Ok(parsed) = parse_url(&text) else { continue };
            prop_assert!(parsed.as_str().is_ascii() && parsed.username().is_empty() && parsed.password().is_none());
            prop_assert!(duplicate_key(&parsed).starts_with(origin_of(&parsed)));
            prop_assert!(leads_to_login(&parsed) || !is_login_page(&parsed));
            prop_assert_eq!(parse_url(parsed.as_str()), Ok(parsed));
        }
    }

    #[test]
    fn text_that_goes_unparsed_is_what_parsing_would_give(start in soup(), middle in "[ -~]{0,2}", end in soup()) {
        let sibling = parse_url("https://a.example/b/c?d").unwrap();
        prop_assert!(Unparsed::beside("https://a.example/news/%D8%A3.html?a=1", &sibling).is_some());
        for first in ["", "/", "/?", "/a/.", "/a/..", "/%2e", "/a/%2E.", ":443/", ".org/"] {
            for rest in ["", "/", &*middle, &*format!("{start}{middle}{end}")] {
                let text = format!("https://a.example{first}{rest}");
                if let Some(url) = Unparsed::beside(&text, &sibling) {
                    prop_assert_eq!(parse_url(&text), Ok(url.parsed().clone()));
                    prop_assert_eq!((url.parsed().as_str(), origin_of(url.parsed())), (&*text, origin_of(&sibling)));
                }
            }
        }
    }

    #[test]
    fn p5_any_retry_after_gives_a_wait_of_900_seconds_at_most_or_a_stop(text in soup()) {
        let (page, headers) = (url("/"), headers(&["retry-after", "date"].map(|name| (name, &*text))));
        let reply = Reply { url: &page, status: 503, headers: &headers, wall: None, asked_for: AskedFor::Page, done_at: now() };
        match react(&reply, &mut Pace::default()) {
            Reaction::Wait(wait) => prop_assert!(wait <= LONGEST_WAIT),
            other => prop_assert!(matches!(other, Reaction::Stop(_))),
        }
    }

    #[test]
    fn p7_adapting_never_shortens_the_gap_and_adds_a_minute_at_most(
        latencies in prop::collection::vec(prop::option::of(0..200_000u64), 0..30),
    ) {
        let mut pace = Pace::default();
        pace.ended(now());
        for latency in latencies {
            match latency {
                Some(milliseconds) => pace.answered_in(Duration::from_millis(milliseconds)),
                None => pace.dropped(),
            }
            let gap = pace.ready_at("a", &PaceSettings::default()).unwrap().0.duration_since(now());
            prop_assert!((3..=63).contains(&gap.as_secs()));
        }
    }
}
