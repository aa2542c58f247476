//! The value of a `Crawl-delay` line.

use std::time::Duration;

/// Reads a number of seconds as people write it: `10`, `0.5`, `1,5`, `10s`, `١٠`. A huge one saturates.
pub fn parse_delay(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let plain: String = value
        .chars()
        .map(|character| match character {
            '٠'..='٩' => char::from(b'0' + (character as u32 - '٠' as u32) as u8),
            '۰'..='۹' => char::from(b'0' + (character as u32 - '۰' as u32) as u8),
            ',' | '٫' => '.',
            other => other.to_ascii_lowercase(),
        })
        .collect();
    let plain = plain.trim_end_matches(';');
    let number =
        ["seconds", "second", "secs", "sec", "s"].iter().find_map(|unit| plain.strip_suffix(unit));
    let number = number.unwrap_or(plain).trim();
    // Rust would also read a sign, "inf" and "nan".
    if !number
        .trim_start_matches('+')
        .starts_with(|first: char| first.is_ascii_digit() || first == '.')
    {
        return None;
    }
    Some(Duration::try_from_secs_f64(number.parse().ok()?).unwrap_or(Duration::MAX))
}
