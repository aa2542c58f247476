//! The first line is a URL, and the rest a robots.txt. Reducing a file to its rule lines twice changes no verdict.
#![no_main]

use adab_robots::{Dialect, Robots, recognised_lines};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (url, file) = input.split_at(input.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    let url = String::from_utf8_lossy(url);
    let allowed = |file: &[u8], dialect| {
        Robots::parse_as(file, dialect).rules_for(&["adab"]).check(&url).allowed
    };
    allowed(file, Dialect::Google);
    let kept = recognised_lines(file);
    assert_eq!(allowed(&kept, Dialect::Rfc), allowed(&recognised_lines(&kept), Dialect::Rfc));
    allowed(file, Dialect::Rfc);
});
