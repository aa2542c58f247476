use adab_traffic::{Options, RobotsHistory};

use crate::{analyse, line, with_robots};

#[test]
fn a_request_is_held_against_the_version_in_force_at_its_time() {
    let mut options = Options::default();
    let day = |day| Some(format!("2026-05-{day}T00:00Z").parse().unwrap());
    options.robots.add("closed", day("10"), b"User-agent: *\nDisallow: /a").unwrap();
    options.robots.add("open again", day("20"), b"").unwrap();
    options.robots.add("open", day("02"), b"User-agent: *\nAllow: /").unwrap();
    let times = ["01 12:00:00", "09 23:59:59", "10 00:00:00", "11 00:00:00", "20 00:00:00"];
    let report =
        analyse(options, times.map(|time| line("192.0.2.1", time, "/a", 200, "GPTBot")).concat());
    let robots = report.crawlers[0].robots.as_ref().unwrap();
    assert_eq!(
        (robots.checked, robots.violations.total(), robots.rules[0].allowed_a_day_before),
        (4, 2, 1)
    );
    assert_eq!((&*robots.rules[0].file, robots.rules[0].line), ("closed", 2));
    assert!(report.notes.iter().any(|note| note.en.ends_with("not checked: 1.")));
}

#[test]
fn each_crawler_is_held_to_the_group_that_it_reads() {
    let options = with_robots("User-agent: *\nDisallow: /\nUser-agent: Googlebot\nDisallow: /g");
    let requests = [
        ("Applebot", "/a"),
        ("Applebot", "/g"),
        ("AdsBot-Google", "/g"),
        ("CCBot", "/robots.txt"),
        ("GPTBot", "/a"),
    ];
    let report = analyse(
        options,
        requests.map(|(agent, path)| line("192.0.2.1", "01 10:00:00", path, 200, agent)).concat(),
    );
    let broke = report
        .crawlers
        .iter()
        .flat_map(|it| it.robots.as_ref().unwrap().examples.iter().map(|e| (it.token, &*e.path)));
    assert_eq!(broke.collect::<Vec<_>>(), [("Applebot", "/g"), ("GPTBot", "/a")]);
}

#[test]
fn pace_and_examples_do_not_depend_on_the_order_of_lines() {
    // Seven requests ten seconds apart could just fit in a minute. Eight could not.
    let minute = |minute, count| (0..count).map(move |second| format!("01 10:0{minute}:0{second}"));
    let times = minute(0, 7).chain(minute(1, 8)).chain(minute(5, 3));
    let mut lines: Vec<_> =
        times.map(|time| line("192.0.2.1", &time, "/", 200, "ClaudeBot")).collect();
    let run = |lines: &[String]| {
        analyse(with_robots("User-agent: *\nCrawl-delay: 10\nDisallow: /"), lines.concat())
    };
    let report = run(&lines);
    let crawler = &report.crawlers[0];
    assert_eq!((crawler.pace.peak_per_minute, crawler.pace.mean_per_minute), (8, 6.0));
    assert_eq!(crawler.robots.as_ref().unwrap().minutes_over_crawl_delay, 1);
    assert_eq!(report.timeline.requests["ClaudeBot"], [7, 8, 0, 0, 0, 3]);
    lines.reverse();
    assert_eq!(run(&lines).to_html(), report.to_html());
}

#[test]
fn two_undated_versions_or_a_file_of_another_kind_are_refused() {
    let mut history = RobotsHistory::default();
    history.add("a.txt", None, b"# nothing yet").unwrap();
    assert!(history.add("b.txt", None, b"").unwrap_err().to_string().contains("its own date"));
    assert!(
        history
            .add("c", None, b"<html>Not found</html>")
            .unwrap_err()
            .to_string()
            .contains("does not look like")
    );
}

#[test]
fn a_crawler_that_reads_only_its_first_group_is_not_held_to_its_second() {
    let robots = "User-agent: MojeekBot\nDisallow: /a\nUser-agent: MojeekBot\nDisallow: /b";
    let lines = ["/a", "/b"].map(|path| line("192.0.2.1", "01 10:00:00", path, 200, "MojeekBot"));
    let report = analyse(with_robots(robots), lines.concat());
    assert_eq!(report.crawlers[0].robots.as_ref().unwrap().violations.total(), 1);
}
