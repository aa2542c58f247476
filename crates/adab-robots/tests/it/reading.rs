use adab_robots::{Dialect, Field, MAX_BYTES, Robots, recognised_lines};

use crate::allowed;

fn utf16(text: &str, pair: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(pair).collect()
}

/// A file in which `tail` starts this many characters in.
fn padded(to: usize, tail: &str) -> String {
    format!("User-agent: *\n#{}\n{tail}", "x".repeat(to - 16))
}

#[test]
fn r5_a_line_that_the_limit_cuts_is_ignored_with_all_that_follows() {
    let robots = padded(MAX_BYTES - 26, "Disallow: /in\nDisallow: /cut-here\nDisallow: /out\n");
    assert_eq!(
        ["/in", "/cut-here", "/out"].map(|path| allowed(&robots, path)),
        [false, true, true]
    );
}

#[test]
fn r5_a_line_that_ends_at_the_limit_counts() {
    for after in ["", "\n", "\r\nDisallow: /"] {
        let robots = padded(MAX_BYTES - 13, &format!("Disallow: /in{after}"));
        assert!(!allowed(&robots, "/in") && allowed(&robots, "/out"));
    }
}

#[test]
fn r5_the_limit_counts_bytes_as_served() {
    let robots = utf16(
        &padded(MAX_BYTES / 2 - 27, "Disallow: /in\nDisallow: /cut-here\n"),
        u16::to_le_bytes,
    );
    assert!(!allowed(&robots, "/in") && allowed(&robots, "/cut-here"));
}

#[test]
fn r9_byte_order_marks_and_utf16_are_read() {
    let text = "User-agent: *\r\nDisallow: /خاص\r\n";
    for robots in [
        format!("\u{FEFF}{text}").into_bytes(),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ] {
        assert!(!allowed(&robots, "/خاص") && allowed(&robots, "/عام"));
    }
}

#[test]
fn r9_misspelt_keys_and_missing_colons_are_read() {
    for agent in [
        "User agent: adab",
        "useragent:adab",
        "User_Agent: adab",
        "User-agent adab",
        "user agent adab",
    ] {
        for rule in [
            "Dissallow: /a:b",
            "disalow:/a:b",
            "Disallowed: /a:b",
            "Disallow /a:b",
            "Disallow\t/a:b",
        ] {
            assert!(!allowed(format!("{agent}\n{rule}"), "/a:b"), "{agent} {rule}");
        }
    }
}

#[test]
fn r9_direction_marks_around_a_key_or_token_are_ignored() {
    let robots =
        "\u{200F}User-agent\u{200E}: \u{202B}adab\u{202C}\n\u{61C} Disallow:\u{A0}/خاص/\u{200F}\n";
    assert!(!allowed(robots, "/خاص/1"));
    assert!(!allowed("User-agent: *\u{200F}\nDisallow: /", "/"));
    assert!(
        Robots::parse_as(robots.as_bytes(), Dialect::Google)
            .rules_for(&["adab"])
            .check("/خاص/1")
            .allowed
    );
}

#[test]
fn r9_a_joiner_that_belongs_to_a_path_stays() {
    let robots = "User-agent: *\nDisallow: /می\u{200C}";
    assert!(!allowed(robots, "/می\u{200C}رود") && allowed(robots, "/میز"));
}

#[test]
fn r9_tokens_may_hold_digits_and_dots() {
    let robots =
        Robots::parse(b"User-agent: MJ12bot\nUser-agent: archive.org_bot/1.0\nDisallow: /");
    assert!(robots.names("mj12bot") && robots.names("archive.org_bot"));
    assert!(!robots.names("MJ") && !robots.names("archive"));
}

#[test]
fn r9_tags_that_end_a_line_are_no_part_of_a_rule() {
    assert!(!allowed("User-agent: *<br>\nDisallow: /a <BR /></pre>", "/a"));
    assert!(allowed("User-agent: *\nDisallow: /*<script>", "/a"));
}

#[test]
fn lines_tell_their_kind_and_spans() {
    let robots = Robots::parse(b" Allow : /a # b\r\n\rHost: x\nhello");
    let text = |span: std::ops::Range<usize>| str::from_utf8(&robots.text()[span]).unwrap();
    let lines: Vec<_> = robots
        .lines()
        .map(|it| (it.number, it.field, text(it.span), text(it.key), text(it.value)))
        .collect();
    assert_eq!(
        lines,
        [
            (1, Field::Allow, " Allow : /a # b", "Allow", "/a"),
            (2, Field::Empty, "", "", ""),
            (3, Field::Unknown, "Host: x", "Host", "x"),
            (4, Field::Invalid, "hello", "hello", ""),
        ]
    );
}

#[test]
fn u13_only_recognised_lines_of_a_page_are_kept_on_their_own_line_numbers() {
    let page = "<html><p>secret\nUser-agent: * # secret\nAllow me to tell a secret: here\nDisallow: /a<br>\n\
        Sitemap: our secret map\nLicense: secret words\nAllow secrets\nDisallow: secret prose\nCrawl-delay: 5\n\
        Disallow: /b</b><p>secret</p>\nContent-Signal: ai-train=no\nContent-Usage: secret\n</html>";
    assert_eq!(
        String::from_utf8(recognised_lines(page.as_bytes())).unwrap(),
        "\nUser-agent: *\n\nDisallow: /a\n\n\n\nDisallow:\nCrawl-delay: 5\nDisallow:\nContent-Signal: ai-train=no\n"
    );
    assert_eq!(recognised_lines(b"<h1>Not found</h1>\nAllow: cookies to go on\n"), b"");
}
