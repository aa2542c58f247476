//! What a crawl by release 0.1.0 can be held to. Signals have been added since, and others are read more strictly.

use adab_policy::signals::name;
use adab_policy::{Purpose, Rule, Signal, Source};
use adab_robots::split_usage_path;
use memchr::memmem;
use serde_json::{Map, Value};

pub(super) const NOTE: &str = "an earlier adab collected some of its signals, so they were checked only as far as that one knew them; releases and the index read the archive again";

/// How the files begin whose metadata that release read: JPEG, PNG, GIF, TIFF, PDF and SVG.
const FILE_STARTS: [&[u8]; 7] =
    [b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*", b"%PDF-", b"<svg"];

/// Whether that release logged this signal wherever today's would, and in the same words.
pub(super) fn was_collected_alike(signal: &Signal) -> bool {
    match signal.source {
        Source::Header => true,
        Source::Robots => {
            [name::CONTENT_SIGNAL, name::CONTENT_USAGE, name::USAGE_TOKEN, name::AI_CRAWLER]
                .contains(&&*signal.name)
        }
        Source::Markup => [name::PAYWALL, name::RSL].contains(&&*signal.name),
        Source::Policy => signal.name == name::TDM_TERMS,
        Source::Embedded => signal.name == name::IMAGE,
        _ => false,
    }
}

/// Whether that release would have logged a signal that today's finds in this body. It allowed for fewer slips.
pub(super) fn was_collected_from(signal: &Signal, body: &[u8]) -> bool {
    let holds = |text: &str| memmem::find(body, text.as_bytes()).is_some();
    let value = &signal.value;
    match signal.source {
        Source::Meta => {
            // Whether a tag for another crawler is logged depends on which directives are known.
            let is_for_another = signal.name != "robots"
                && (signal.name.contains("bot") || signal.name.ends_with("spider"));
            !is_for_another
                && (holds(&format!("\"{value}\"")) || holds(&format!("'{value}'")))
                && has_only_whole_meta_tags(body)
        }
        Source::Embedded if [name::DATA_MINING, name::TDM_RESERVATION].contains(&&*signal.name) => {
            let is_webp = body.get(8..12) == Some(b"WEBP");
            (is_webp || FILE_STARTS.iter().any(|start| body.starts_with(start))) && holds(value)
        }
        Source::Tdmrep => is_standard_tdmrep(body),
        _ => was_collected_alike(signal),
    }
}

/// A quote that is missing or typographic hid its tag from that release, and often the next one too.
fn has_only_whole_meta_tags(page: &[u8]) -> bool {
    let page = String::from_utf8_lossy(page).to_ascii_lowercase();
    page.split("<meta").skip(1).all(|rest| {
        let tag = rest.split('>').next().unwrap_or_default();
        let is_even = |quote| tag.matches(quote).count().is_multiple_of(2);
        let opens_plainly = |value: &str| value.trim_start().starts_with(|c: char| c.is_ascii());
        is_even('"') && (is_even('\'') || !tag.contains("='")) && tag.split('=').all(opens_plainly)
    })
}

/// Whether the file is a list of rules in just the form that the protocol gives.
fn is_standard_tdmrep(file: &[u8]) -> bool {
    let is_standard = |(key, value): (&String, &Value)| match key.as_str() {
        "location" => value.as_str().is_some_and(|path| path.starts_with(['/', '*'])),
        name::TDM_RESERVATION => matches!(value.as_u64(), Some(0 | 1)),
        name::TDM_POLICY => value.is_string(),
        _ => false,
    };
    let is_rule = |rule: &Map<String, Value>| {
        rule.contains_key("location")
            && rule.contains_key(name::TDM_RESERVATION)
            && rule.iter().all(is_standard)
    };
    serde_json::from_slice::<Vec<_>>(file).is_ok_and(|rules| rules.iter().all(is_rule))
}

/// As much of a URL's signals as that release took to refuse all that today's does.
pub(super) fn as_then_read(signals: &[Signal], token: &str) -> Vec<Signal> {
    let path_length = |signal: &Signal| split_usage_path(&signal.value).0.map_or(1, str::len);
    let read = |signal: &Signal| match &*signal.name {
        name::CONTENT_SIGNAL | name::CONTENT_USAGE => {
            // A line with a longer path lifted all that a shorter one refused.
            let mut others = signals.iter().filter(|other| other.name == signal.name);
            let is_outranked = others.any(|other| path_length(other) > path_length(signal));
            (!is_outranked && is_standard_usage(signal)).then(|| signal.clone())
        }
        name::TDM_POLICY => Some(signal.clone()),
        _ if signal.source == Source::Meta || signal.name == name::ROBOTS_TAG => {
            Some(Signal { value: before_unknown_key(&signal.value, token), ..signal.clone() })
        }
        _ => Some(signal.clone()),
    };
    signals.iter().filter_map(read).collect()
}

/// Whether a usage line is spelt as its standard says.
fn is_standard_usage(signal: &Signal) -> bool {
    let (keys, values): (&[&str], &[&str]) = match &*signal.name {
        name::CONTENT_SIGNAL => (&["search", "ai-train", "ai-input"], &["yes", "no"]),
        _ => (&["search", "train-ai", "ai-use"], &["y", "n"]),
    };
    let mut seen = Vec::new();
    split_usage_path(&signal.value).1.split(',').all(|pair| {
        let Some((key, value)) = pair.trim().split_once('=') else { return false };
        let is_new = !seen.contains(&key);
        seen.push(key);
        is_new && keys.contains(&key) && values.contains(&value)
    })
}

/// That release took an unknown key for the name of another crawler, and so ignored what followed.
fn before_unknown_key(directives: &str, token: &str) -> String {
    let known =
        ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after", token];
    let is_known = |directive: &&str| match directive.split_once(':') {
        Some((key, rest)) => {
            known.iter().any(|it| it.eq_ignore_ascii_case(key.trim())) && !rest.contains(':')
        }
        None => true,
    };
    directives.split(',').take_while(is_known).collect::<Vec<_>>().join(",")
}

/// Whether a rule refused a purpose in that release too.
pub(super) fn had_effect(rule: Rule, purpose: Purpose) -> bool {
    (rule, purpose) != (Rule::EmbeddedReserved, Purpose::Search)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_release_is_held_to_what_was_written_plainly() {
        let noai = Signal::new(Source::Meta, "robots", "noai");
        let reserved = Signal::new(Source::Tdmrep, name::TDM_RESERVATION, "1");
        let mining = Signal::new(Source::Embedded, name::DATA_MINING, "DMI-PROHIBITED");
        for (signal, body, was_collected) in [
            (&noai, r#"<META content='noai' name=robots><meta name="a" content="it's">"#, true),
            (&noai, r#"<meta name="a" content="b><meta name="robots" content="noai">"#, false),
            (&noai, r#"<meta name=“robots” content="noai">"#, false),
            (&reserved, r#"[{"location": "/", "tdm-reservation": 1}]"#, true),
            (&reserved, r#"[{"location": "/", "tdm-reservation": true}]"#, false),
            (&reserved, r#"[{"tdm-reservation": 1}]"#, false),
            (&mining, "GIF89a DMI-PROHIBITED", true),
            (&mining, "....ftypisom DMI-PROHIBITED", false),
        ] {
            assert_eq!(was_collected_from(signal, body.as_bytes()), was_collected, "{body}");
        }
    }

    #[test]
    fn the_first_release_is_held_to_what_it_understood() {
        let read = |name, values: &[&str]| {
            let signals: Vec<_> =
                values.iter().map(|&value| Signal::new(Source::Header, name, value)).collect();
            as_then_read(&signals, "adab").into_iter().map(|it| it.value).collect::<Vec<_>>()
        };
        let tags = ["max-snippet:0, noai, ai-grounding:disallow, noindex"];
        assert_eq!(read(name::ROBOTS_TAG, &tags), ["max-snippet:0, noai"]);
        let lines = ["search=yes, ai-train=no", "ai-train=false"];
        assert_eq!(read(name::CONTENT_SIGNAL, &lines), lines[..1]);
        assert_eq!(read(name::CONTENT_USAGE, &["train-ai=n", "/a search=n"]), ["/a search=n"]);
    }
}
