//! Usage signals in robots.txt, as the owner's tools and the crawler read them.

use adab_lint::{Answer, Check, Column, File, FixOptions, Intent, Purpose, lint, matrix_row};
use adab_policy::{Decision, Identity, Policy, RobotsFile, judge, parse_url};
use adab_testkit::seeded;
use jiff::Timestamp;
use jiff::civil::{Date, date};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{checked_fix, intent};

const SHARED: &str = "User-agent: __usage_ai-training\nDisallow: /\n";

fn answers(robots: &str, token: &str, url: &str, day: Date) -> [Answer; 4] {
    let row = matrix_row(&File::read(robots.as_bytes()), token, url, day);
    Column::ALL.map(|column| row.cell(column).answer)
}

fn checks(robots: &str) -> Vec<Check> {
    lint(&File::read(robots.as_bytes()), &Intent::default()).iter().map(|it| it.check).collect()
}

fn fixed(robots: &str, wanted: &str) -> String {
    let options = FixOptions { unsafe_fixes: true, ..FixOptions::default() };
    String::from_utf8(checked_fix(robots.as_bytes(), &intent(wanted), options).unwrap().bytes)
        .unwrap()
}

#[test]
fn the_shared_token_refuses_training_alone_and_binds_from_the_operators_day() {
    use Answer::{Asked, No, Yes};
    let robots = format!("User-agent: Bingbot\nAllow: /\n\n{SHARED}Allow: /press/\n");
    let (eve, first_day) = (date(2027, 1, 31), date(2027, 2, 1));
    assert_eq!(answers(&robots, "Bingbot", "/a", eve), [Yes, Yes, Yes, Asked]);
    assert_eq!(answers(&robots, "Bingbot", "/a", first_day), [Yes, Yes, Yes, No]);
    assert_eq!(answers(&robots, "GPTBot", "/a", first_day)[3], Asked);
    assert_eq!(answers(&robots, "Bingbot", "/press/a", first_day), [Yes; 4]);
}

#[test]
fn a_near_miss_of_the_shared_token_is_found_and_repaired() {
    for miss in
        ["__usage_ai_training", "usage_ai-training", "__usage_ai-train", "_usage ai training"]
    {
        let robots = SHARED.replace("__usage_ai-training", miss);
        assert!(checks(&robots).contains(&Check::MisspeltToken), "{miss}");
        assert_eq!(fixed(&robots, ""), SHARED, "{miss}");
    }
    let robots = format!("User-agent: *\nDisallow: /cart\n\n{}Allow: /a\n", SHARED.to_uppercase());
    assert_eq!(checks(&robots), [Check::TrainingOptOutIncomplete]);
}

#[test]
fn the_shared_token_on_a_crawlers_group_is_found_and_gets_its_own() {
    let robots = "User-agent: DuckDuckBot\nUser-agent: __usage_ai-training\nDisallow: /a\n";
    assert!(checks(robots).contains(&Check::GroupsRunTogether));
    let new = fixed(robots, "-training");
    assert!(
        new.starts_with("User-agent: DuckDuckBot\nDisallow: /a\n") && new.ends_with(SHARED),
        "{new}"
    );
}

#[test]
fn allowing_training_opens_the_shared_tokens_group() {
    assert_eq!(fixed(SHARED, "+training"), SHARED.replace("Disallow", "Allow"));
}

const LINES: [&str; 27] = [
    "User-agent: *",
    "User-agent: *",
    "User-agent: Bingbot",
    "User-agent: CCBot",
    "User-agent: other",
    "User-agent: __usage_ai-training",
    "user-agent: __USAGE_AI-TRAINING",
    "User-agent: __usage_ai_training",
    "Disallow: /",
    "Disallow: /a",
    "Disallow: /*.pdf$",
    "Disallow:",
    "Allow: /",
    "Allow: /a/b",
    "Content-Signal: ai-train=no",
    "Content-Signal: search=yes; ai-train=no",
    "Content-Signal: /a ai-train=yes, ai-input=no",
    "Content-Signal: /a/b search=no ai-train=maybe",
    "Content-Signal: use=reference",
    "Content-Signal: *.pdf use=immediate",
    "Content-Usage: tdm=n",
    "Content-Usage: train-ai=n,",
    "Content-Usage: /a train-ai=y",
    "Content-Usage: /a search=n;x=1",
    "Content-Usage: Ai-Use=NO",
    "Crawl-delay: 1",
    "",
];

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn the_matrix_and_the_crawler_agree(
        lines in prop::collection::vec(select(&LINES[..]), 0..12),
        token in select(&["Bingbot", "CCBot"][..]),
        path in select(&["/", "/a", "/a/b/c", "/a/x.pdf"][..]),
    ) {
        let robots = lines.join("\n");
        // Taking a ban on other crawlers as one's own (U7) is adab's habit, not theirs.
        let policy = Policy { ai_crawlers: Vec::new(), ..Policy::new(Identity::for_reading(token).unwrap()) };
        let url = parse_url(&format!("https://a.example{path}")).unwrap();
        let file = RobotsFile::read(robots.as_bytes(), &policy);
        let may_fetch = file.access(&url, false).is_granted();
        let verdicts = judge(&file.signals(&url), &url, &policy, Timestamp::UNIX_EPOCH);

        let [crawl, uses @ ..] = answers(&robots, token, path, date(2027, 3, 1));
        prop_assert_eq!(crawl == Answer::Yes, may_fetch, "{}", robots);
        for (purpose, answer) in Purpose::FOR_OWNERS.into_iter().zip(uses) {
            if answer != Answer::NotApplicable {
                let may_use = may_fetch && verdicts.get(purpose).decision == Decision::Fetch;
                prop_assert_eq!(answer == Answer::Yes, may_use, "{} of {}", purpose, robots);
            }
        }
    }
}
