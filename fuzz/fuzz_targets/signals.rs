//! The same text as each kind of signal, as a header that sets a wait, and as a typed URL.
#![no_main]

use adab_policy::signals::{in_headers, next_document};
use adab_policy::{Identity, Pace, Policy, Reply, TdmFile, Validators, judge, parse_url, react};

const HEADERS: [&str; 10] = [
    "x-robots-tag",
    "content-signal",
    "content-usage",
    "tdm-reservation",
    "tdm-policy",
    "link",
    "retry-after",
    "location",
    "cache-control",
    "age",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (policy, now) = (Policy::new(Identity::for_audit()), jiff::Timestamp::UNIX_EPOCH);
    let url =
        parse_url(&String::from_utf8_lossy(input)).or_else(|_| parse_url("example.org/a")).unwrap();
    adab_policy::duplicate_key(&url);
    adab_policy::leads_to_login(&url);

    let value = http::HeaderValue::from_bytes(input);
    let headers = value
        .iter()
        .flat_map(|value| HEADERS.map(|name| (http::HeaderName::from_static(name), value.clone())))
        .collect();
    let mut signals = [in_headers(&headers, &url), TdmFile::read(input).signals(&url)].concat();
    while let Some(wanted) = next_document(&signals) {
        signals.push(wanted.read(Some(input), &url));
    }
    judge(&signals, &url, &policy, now);
    Validators::read(&headers, now).still_good(now, None);
    for status in [302, 429] {
        react(
            &Reply {
                url: &url,
                status,
                headers: &headers,
                wall: None,
                asked_for: adab_policy::AskedFor::Page,
                done_at: now,
            },
            &mut Pace::default(),
        );
    }
});
