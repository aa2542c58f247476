//! The owner's tools, through their public interface.

mod corpus;
mod diff;
mod fix;
mod lint;
mod matrix;
mod properties;
mod signals;

use adab_bots::registry;
use adab_lint::{File, FixOptions, Fixed, Intent, Refusal};
use adab_robots::{Agent, Dialect, Field, Robots};

/// Such as `-training +search`.
fn intent(words: &str) -> Intent {
    let with = |sign| {
        words
            .split_whitespace()
            .filter_map(move |word| word.strip_prefix(sign))
            .map(|it| it.parse().unwrap())
    };
    Intent::new(with('+'), with('-')).unwrap()
}

/// Fixes a file, and checks by verdicts, which `fix` itself does not use, all that it promises.
fn checked_fix(bytes: &[u8], intent: &Intent, options: FixOptions) -> Result<Fixed, Refusal> {
    let old = File::read(bytes);
    let fixed = adab_lint::fix(&old, intent, options)?;
    let new = File::read(&fixed.bytes);
    let shown = || {
        format!(
            "{intent:?}\n{}",
            String::from_utf8_lossy(&adab_lint::unified_diff("x", bytes, &fixed.bytes))
        )
    };
    assert!(
        adab_lint::fix(&new, intent, options).unwrap().bytes == fixed.bytes,
        "a second run changes {}",
        shown()
    );
    let hashes = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'#').count();
    assert_eq!(hashes(bytes), hashes(&fixed.bytes), "comments were lost: {}", shown());
    if options.unsafe_fixes {
        return Ok(fixed);
    }

    let robots = Robots::parse(bytes);
    let values = |wanted: fn(Field) -> bool| {
        robots.lines().filter(move |it| wanted(it.field)).map(|it| &robots.text()[it.value])
    };
    let patterns =
        values(Field::is_rule).map(|value| String::from_utf8_lossy(value).replace(['*', '$'], ""));
    let paths: Vec<String> = ["/".into(), "/zq".into()]
        .into_iter()
        .chain(patterns.take(12))
        .filter(|it| !it.starts_with("/robots.txt"))
        .collect();
    let mut compared = std::collections::HashSet::new();
    for crawler in registry().all() {
        let (was, is) = (old.followed_by(crawler).policy, new.followed_by(crawler).policy);
        if !compared.insert((
            std::sync::Arc::as_ptr(&was),
            std::sync::Arc::as_ptr(&is),
            intent.admits(crawler),
        )) {
            continue;
        }
        for path in &paths {
            let (was, is) = (was.check(path).allowed, is.check(path).allowed);
            let expected = match intent.admits(crawler) {
                Some(true) => is || path == "/zq",
                Some(false) => false,
                None => was,
            };
            assert_eq!(is, expected, "{} on {path}: {}", crawler.token, shown());
        }
    }
    let tokens =
        values(|field| field == Field::UserAgent).filter_map(|value| {
            match Agent::of_value(value, Dialect::Rfc) {
                Agent::Token(token) if registry().get(token).is_none() => Some(token),
                _ => None,
            }
        });
    for token in tokens.take(5).chain(["SomeOtherBot"]) {
        let [was, is] = [bytes, &fixed.bytes].map(|bytes| Robots::parse(bytes).rules_for(&[token]));
        assert!(
            paths.iter().all(|path| was.check(path).allowed == is.check(path).allowed),
            "{token} moved: {}",
            shown()
        );
    }
    Ok(fixed)
}
