//! Dates as servers and pages write them.

use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{Timestamp, civil, tz::TimeZone};

/// A date in any of HTTP's three forms, or as mail headers have it.
pub fn http_date(text: &str) -> Option<Timestamp> {
    static MAIL: DateTimeParser = DateTimeParser::new().relaxed_weekday(true);
    match httpdate::parse_http_date(text) {
        Ok(time) => time.try_into().ok(),
        Err(_) => MAIL.parse_timestamp(text).ok(),
    }
}

/// An ISO 8601, RFC 822 or RFC 850 date, without its weekday. One with no zone is in UTC.
pub(crate) fn any_date(text: &str) -> Option<Timestamp> {
    let text = text.trim().to_ascii_uppercase();
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    if let Ok(time) = text.parse::<civil::DateTime>() {
        return TimeZone::UTC.to_timestamp(time).ok();
    }
    let spaced = text.replacen('-', " ", 2).replace("UTC", "GMT");
    let completed = ["", " GMT", " 00:00:00 GMT"].map(|missing| format!("{spaced}{missing}"));
    http_date(&text).or_else(|| completed.iter().find_map(|text| http_date(text)))
}
