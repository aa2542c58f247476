//! Lists, block lists and `--config`, as people write them.

use std::fs::{self, File};

use crate::{Desk, USUAL};

const FETCH: &str = "fetch --allow-network 127.0.0.1";

#[test]
fn a_list_gives_the_same_urls_in_every_form() {
    for (name, text) in [
        ("urls.txt", "\u{feff}# mine\r\n\r\n  SITE/a \r\nSITE/b#part\r\nSITE/a\r\n"),
        ("urls.csv", "name;URL\nx;SITE/a\n;\ny;\"SITE/b\"\n"),
        ("urls.jsonl", "{\"url\": \"SITE/a\"}\n\n{\"id\": 2, \"url\": \"SITE/b\"}"),
    ] {
        let desk = Desk::new();
        desk.write(name, text);
        desk.run(&format!("{FETCH} --input {name}")).ended(0, "");
        assert_eq!(desk.asked(), ["/a", "/b"], "{name}");
    }
}

#[test]
fn a_bad_line_is_reported_with_its_number_and_costs_no_other() {
    let desk = Desk::new();
    desk.write("urls.txt", "SITE/a\nnot a url\nSITE/b\n");
    let mut command = desk.command(&format!("{FETCH} --input - {USUAL}"));

    let output = command.stdin(File::open(desk.path("urls.txt")).unwrap()).output().unwrap();

    assert!(crate::Outcome::from(output).ended(0, "").err.contains("line 2"));
    assert_eq!(desk.asked(), ["/a", "/b"]);
}

#[test]
fn a_bare_domain_means_https_and_a_list_without_urls_is_refused() {
    let desk = Desk::new();
    desk.write("empty.txt", "# nothing yet\n");
    desk.run("fetch --input empty.txt").ended(2, "empty.txt");

    desk.write("domains.txt", "مثال.example\n");
    desk.run("fetch --input domains.txt --resolve مثال.example=127.0.0.1").ended(0, "skip.address");
    assert_eq!(desk.log()[0]["url"], "https://xn--mgbh0fb.example/");
}

#[test]
fn a_block_list_line_that_cannot_be_read_ends_the_command_before_any_request() {
    let desk = Desk::new();
    desk.write("blocked.txt", "a.example\nnot a domain\n");
    desk.run("crawl SITE/ --blocklist blocked.txt").ended(2, "blocked.txt, line 2");
    assert!(desk.site.requests().is_empty());
}

#[test]
fn a_config_file_sets_any_option_and_the_command_line_wins() {
    let desk = Desk::new();
    desk.site
        .robots("Sitemap: /map.xml")
        .page("/", "<a href=/a>1</a><a href=/b>2</a><a href=/c>3</a>");
    let settings = "\u{feff}contact = 'team@example.org'\r\nout = 'out'\r\ntoken = 'file'\r\nurls = ['SITE/']\r\n\
                    [pace]\r\ndelay = 0\r\n[scope_and_network]\r\nno_sitemaps = true\r\nexclude = ['/a$']\r\n\
                    allow-network = '127.0.0.1'\r\n";
    desk.write("crawl.toml", settings);

    desk.run_exactly("crawl --config crawl.toml --token typed --exclude /b$").ended(0, "");

    assert_eq!(desk.asked(), ["/", "/c"]);
    assert!(desk.site.requests()[0].header("user-agent").unwrap().starts_with("typed/"));
}

#[test]
fn a_config_file_with_a_mistake_is_refused_by_name() {
    let desk = Desk::new();
    for (settings, cause) in [
        ("dealy = 5", "\"dealy\" is not an option"),
        ("depth = ", "line 1"),
        ("depth = 'deep'", "deep"),
        ("exclude = false", "crawl.toml: exclude"),
        ("token = true", "crawl.toml: token"),
        ("images = 'no'", "crawl.toml: images"),
    ] {
        fs::write(desk.path("crawl.toml"), settings).unwrap();
        desk.run("crawl SITE/ --config crawl.toml").ended(2, cause);
    }
    assert!(desk.site.requests().is_empty());
}

#[test]
#[cfg(unix)]
fn a_folder_whose_name_looks_like_a_uri_holds_its_own_state() {
    let desk = Desk::new();
    desk.site.page("/", "words");
    desk.run_exactly("crawl SITE/ --out file:out --contact team@example.org --delay 0")
        .ended(0, "");
    assert!(desk.path("file:out/state.sqlite").is_file());
}
