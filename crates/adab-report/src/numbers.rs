//! Numbers as people read them.

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// `1 page`, `1,200 pages`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

/// `1234567` as `1.2 MB`.
pub fn byte_size(bytes: u64) -> String {
    let (mut size, mut unit) = (bytes as f64, "B");
    for larger in ["kB", "MB", "GB", "TB", "PB"] {
        if size >= 999.95 {
            (size, unit) = (size / 1000.0, larger);
        }
    }
    format!("{size:.*} {unit}", usize::from(unit != "B"))
}

/// A share in whole percent. Only none reads `0%` and only all reads `100%`; a share of nothing is `-`.
pub fn percent(part: u64, whole: u64) -> String {
    match (100.0 * part as f64 / whole as f64).round() {
        _ if whole == 0 => "-".into(),
        0.0 if part > 0 => "<1%".into(),
        100.0 if part < whole => ">99%".into(),
        share => format!("{share}%"),
    }
}
