use adab_robots::{Dialect, Pattern, Robots, recognised_lines};
use adab_testkit::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// The definition of matching, with no thought for speed.
fn plainly_matches(pattern: &[u8], path: &[u8]) -> bool {
    match pattern {
        [] => true,
        [b'$'] => path.is_empty(),
        [b'*', rest @ ..] => {
            (0..=path.len()).any(|skipped| plainly_matches(rest, &path[skipped..]))
        }
        [byte, rest @ ..] => path.first() == Some(byte) && plainly_matches(rest, &path[1..]),
    }
}

fn text_of(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

const SPELLINGS: &[&str] =
    &["a", "%61", "%6", "%", "/", "%2F", "?", "ع", "%d8%B9", "*", "%2A", "$", " ", "%20"];
const SCRAPS: &[&str] = &[
    "User-agent",
    "Disallow",
    "allow",
    "Crawl-delay",
    "Sitemap",
    ":",
    ": ",
    " ",
    "*",
    "/",
    "a",
    "adab",
    "5",
    "#",
    "\n",
    "\n",
    "\r",
    "\u{200F}",
    "\u{A0}",
    "ع",
    "$",
    "%",
    "<br>",
    "\nUser-agent: *\n",
    "\nDisallow: /",
];

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn r2_the_winner_is_the_longest_rule_that_plainly_matches(
        rules in vec((any::<bool>(), "/[ab/*]{0,5}\\$?"), 0..14),
        paths in vec("/[ab/]{0,7}", 1..6),
    ) {
        let lines = rules.iter().map(|(allow, pattern)| format!("{}: {pattern}\n", if *allow { "Allow" } else { "Disallow" }));
        let robots = format!("User-agent: *\n{}", lines.collect::<String>());
        let parsed = Robots::parse(robots.as_bytes()).rules_for(&[]);
        for path in paths {
            let matching = (2..).zip(&rules).filter(|(_, (_, pattern))| plainly_matches(pattern.as_bytes(), path.as_bytes()));
            let winner = matching.max_by_key(|(line, (allow, pattern))| (pattern.len(), *allow, u32::MAX - line));
            prop_assert_eq!(parsed.check(&path).rule.map(|rule| rule.line()), winner.map(|(line, _)| line));
        }
    }

    #[test]
    fn r2_long_paths_match_as_short_ones_do(pattern in "/\\*[ab]{6,10}\\*[ab]{0,9}\\$?", path in "/[ab]{250,330}") {
        prop_assert_eq!(Pattern::new(&pattern).matches(&path), plainly_matches(pattern.as_bytes(), path.as_bytes()));
    }

    #[test]
    fn r3_the_index_and_the_single_pass_agree_on_every_spelling(
        patterns in vec(text_of(SPELLINGS, 4), 3..12),
        paths in vec(text_of(SPELLINGS, 6), 8),
        dialect in select(&[Dialect::Rfc, Dialect::Google][..]),
    ) {
        let robots = format!("User-agent: *\nDisallow: /{}", patterns.join("\nDisallow: /"));
        let robots = Robots::parse_as(robots.as_bytes(), dialect);
        let indexed = robots.rules_for(&[]);
        indexed.check("/");
        for path in paths.iter().map(|path| format!("/{path}")) {
            let fresh = robots.rules_for(&[]);
            prop_assert_eq!(indexed.check(&path).rule, fresh.check(&path).rule, "{}", path);
        }
    }

    #[test]
    fn u13_recognised_lines_give_the_same_verdicts(text in text_of(SCRAPS, 40), path in text_of(SPELLINGS, 3)) {
        let [whole, reduced] = [text.as_bytes(), &recognised_lines(text.as_bytes())].map(|bytes| {
            let rules = Robots::parse(bytes).rules_for(&["adab"]);
            (rules.check(&format!("/{path}")).rule.map(|rule| rule.line()), rules.crawl_delay(), rules.group())
        });
        prop_assert_eq!(whole, reduced);
    }

    #[test]
    fn any_bytes_are_read_into_spans_within_their_line(start in text_of(SCRAPS, 30), end in vec(any::<u8>(), 0..30), url in ".*") {
        for bytes in [[start.as_bytes(), &end].concat(), [b"\xFF\xFE", &end[..]].concat()] {
            for dialect in [Dialect::Rfc, Dialect::Google] {
                let robots = Robots::parse_as(&bytes, dialect);
                robots.rules_for(&["adab"]).check(&url);
                for line in robots.lines() {
                    let edges = [line.span.start, line.key.start, line.key.end, line.value.start, line.value.end, line.span.end];
                    prop_assert!(edges.is_sorted(), "{:?}", line);
                }
            }
        }
    }
}
