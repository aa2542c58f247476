use adab_lint::Answer::{self, Asked, Ignored, No, NotApplicable, Unknown, Yes};
use adab_lint::{Column, File, matrix, matrix_row};
use jiff::civil::{Date, date};

const TODAY: Date = date(2027, 1, 2);

fn answers(robots: &str, token: &str, url: &str) -> [Answer; 4] {
    let row = matrix_row(&File::read(robots.as_bytes()), token, url, TODAY);
    Column::ALL.map(|column| row.cell(column).answer)
}

#[test]
fn applebot_follows_googlebots_group_until_it_is_named() {
    let robots = "User-agent: *\nAllow: /\nUser-agent: Googlebot\nDisallow: /a\n";
    let rows = matrix(&File::read(robots.as_bytes()), "https://a.example/a", TODAY);
    let apple = rows.iter().find(|row| row.token == "Applebot").unwrap();
    assert_eq!(
        (apple.group.as_deref(), apple.crawl.answer, apple.crawl.by.as_ref().unwrap().line),
        (Some("Googlebot"), No, 4)
    );
    assert_eq!(
        answers(&format!("{robots}User-agent: Applebot\nDisallow:"), "Applebot", "/a"),
        [Yes; 4]
    );
}

#[test]
fn a_control_token_refuses_training_and_leaves_crawling_and_search() {
    let robots = "User-agent: Google-Extended\nUser-agent: Applebot-Extended\nDisallow: /";
    assert_eq!(answers(robots, "Googlebot", "/"), [Yes, Yes, Yes, No]);
    assert_eq!(
        answers(robots, "Applebot-Extended", "/"),
        [NotApplicable, NotApplicable, NotApplicable, No]
    );
    assert_eq!(answers("User-agent: Applebot\nDisallow: /", "Applebot-Extended", "/")[3], No);
    let closed = "User-agent: *\nDisallow: /\n";
    assert_eq!(answers(closed, "Googlebot", "/")[3], No);
    assert_eq!(
        answers(&format!("{closed}User-agent: Googlebot\nAllow: /"), "Googlebot", "/")[3],
        Asked
    );
}

#[test]
fn a_refusal_is_only_as_good_as_the_operators_promise() {
    let crawl = |token| answers("User-agent: *\nDisallow: /", token, "/")[0];
    assert_eq!(
        ["GPTBot", "ChatGPT-User", "iTMS", "AdsBot-Google"].map(crawl),
        [No, Asked, Ignored, Yes]
    );
}

#[test]
fn what_is_unknown_is_shown_as_unknown() {
    assert_eq!(answers("User-agent: Bingbot\nDisallow: /", "Amzn-SearchBot", "/")[0], Unknown);
    assert_eq!(
        answers("User-agent: NewBot\nDisallow: /", "NewBot", "/"),
        [No, Unknown, Unknown, Unknown]
    );
}

#[test]
fn a_usage_line_asks_in_its_own_group_and_on_its_own_path() {
    let robots = "User-agent: *\nContent-Signal: ai-train=no\nContent-Signal: /open/ ai-train=yes\nAllow: /\nUser-agent: CCBot\nAllow: /";
    assert_eq!(
        [("GPTBot", "/"), ("GPTBot", "/open/a"), ("CCBot", "/")]
            .map(|(token, url)| answers(robots, token, url)[3]),
        [Asked, Yes, Yes]
    );
}

#[test]
fn each_crawler_reads_the_file_in_its_own_way() {
    assert_eq!(answers("User-agent: *\nDisallow: /خاص", "Googlebot", "/خاص/1")[0], No);
    let marked = "User-agent: *\n\u{200F}Disallow: /a";
    assert_eq!(["Googlebot", "GPTBot"].map(|token| answers(marked, token, "/a")[0]), [Yes, No]);
    assert_eq!(
        answers(
            "User-agent: MojeekBot\nDisallow: /a\nUser-agent: MojeekBot\nDisallow: /b",
            "MojeekBot",
            "/b"
        )[0],
        Yes
    );
}

#[test]
fn a_ceiling_on_use_asks_not_to_train() {
    assert_eq!(
        answers("User-agent: *\nContent-Signal: use=reference", "Bingbot", "/"),
        [Yes, Yes, Yes, Asked]
    );
}

#[test]
fn a_usage_lines_path_may_start_with_a_wildcard_as_it_may_for_the_crawler() {
    let robots = "User-agent: *\nContent-Signal: *.pdf ai-train=no\nAllow: /";
    assert_eq!(["/a.pdf", "/a"].map(|url| answers(robots, "GPTBot", url)[3]), [Asked, Yes]);
}
