use adab_scan::{RslError, RslLicense, RslTerms, read_rsl};

use crate::utf16;

const LICENCE: &str = r#"<r:rsl xmlns:r="https://rslstandard.org/rsl" max-age="7">
  <r:content url="/news/" server="https://example.com/api"><r:license>
    <r:permits type="usage">Search, ai-input</r:permits><r:prohibits type="user">commercial</r:prohibits>
    <r:payment type="Crawl"><r:amount currency="EUR">0.02</r:amount></r:payment><r:reporting/>
  </r:license></r:content>
  <r:content url=""><r:license><r:payment><r:amount>0.00</r:amount>
    <r:standard> https://example.com/by </r:standard></r:payment></r:license></r:content></r:rsl>"#;

fn terms(kind: &str, tokens: &[&str]) -> Vec<RslTerms> {
    vec![RslTerms { kind: kind.into(), tokens: tokens.iter().map(|&it| it.into()).collect() }]
}

#[test]
fn a_licence_is_read_with_any_prefix_and_encoding() {
    let rsl = read_rsl(LICENCE.as_bytes()).unwrap();
    assert_eq!(read_rsl(&utf16(LICENCE)).unwrap(), rsl);
    assert_eq!((rsl.max_age_days, &*rsl.contents[0].url), (Some(7), "/news/"));
    assert_eq!(rsl.contents[0].server.as_deref(), Some("https://example.com/api"));
    let paid = RslLicense {
        permits: terms("usage", &["search", "ai-input"]),
        prohibits: terms("user", &["commercial"]),
        payments: vec!["crawl".into()],
        priced: true,
        reporting: true,
        ..RslLicense::default()
    };
    assert_eq!(rsl.contents[0].licenses, [paid]);
    let standard = Some("https://example.com/by".into());
    let free = RslLicense { payments: vec![String::new()], standard, ..RslLicense::default() };
    assert_eq!(rsl.contents[1].licenses, [free]);
}

#[test]
fn a_broken_licence_is_an_error_since_a_prohibition_may_be_missing() {
    assert_eq!(read_rsl(&LICENCE.as_bytes()[..200]), Err(RslError::Malformed));
    assert_eq!(
        read_rsl(LICENCE.replace("</r:prohibits>", "").as_bytes()),
        Err(RslError::Malformed)
    );
    assert_eq!(read_rsl(b"<html><p>Not found</html>"), Err(RslError::NotRsl));
}
