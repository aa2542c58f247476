//! The engine, through its public interface.

mod cases;
mod extensions;
mod matching;
mod properties;
mod reading;
mod suites;

use adab_robots::Robots;

/// The verdict for `adab`. It is asked for twice, since the second answer comes from the index.
fn allowed(robots: impl AsRef<[u8]>, url: &str) -> bool {
    let rules = Robots::parse(robots.as_ref()).rules_for(&["adab"]);
    let first = rules.check(url);
    assert_eq!(first.rule, rules.check(url).rule);
    first.allowed
}
