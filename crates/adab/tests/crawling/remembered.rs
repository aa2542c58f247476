//! A forgotten option widens nothing, and block lists block what they say.

use std::fs;

use serde_json::{Value, json};

use crate::Desk;

fn with_links() -> Desk {
    let desk = Desk::new();
    let paths = ["/a", "/blocked", "/excluded", "/also"];
    desk.site.page("/", String::from_iter(paths.map(|path| format!("<a href={path}>{path}</a>"))));
    for path in paths {
        desk.site.page(path, format!("<p>This is {path}."));
    }
    desk.write("blocked.txt", "::1 localhost\nSITE/bl*  by court order\n");
    desk
}

fn last_settings(desk: &Desk) -> Value {
    let text = fs::read_to_string(desk.path("out/settings.jsonl")).unwrap();
    serde_json::from_str(text.lines().last().unwrap()).unwrap()
}

#[test]
fn a_resume_keeps_what_it_leaves_out_and_adds_to_the_exclusions() {
    let desk = with_links();
    desk.run("crawl SITE/ --exclude excluded --blocklist blocked.txt --max-pages 1")
        .ended(0, "Kept 1 page");
    let said = desk.run_exactly("crawl --out out --exclude also").ended(0, "Kept 1 page").err;
    assert!(
        ["--delay 0", "--exclude excluded", "blocked.txt"].iter().all(|it| said.contains(it)),
        "{said}"
    );
    desk.run_exactly("crawl --out out --refresh --reset max-pages").ended(0, "");
    assert!(desk.asked().iter().all(|path| path == "/" || path == "/a"), "{:?}", desk.asked());

    let settings = last_settings(&desk);
    assert_eq!(
        (&settings["scope"], &settings["exclude"]),
        (&json!("prefix"), &json!(["excluded", "also"]))
    );
    let hash = adab_policy::sha256_hex(&fs::read(desk.path("blocked.txt")).unwrap());
    assert_eq!(settings["blocklists"][0]["sha256"], hash);

    desk.run_exactly("crawl --out out --refresh --reset exclude --reset blocklist").ended(0, "");
    assert_eq!(["/blocked", "/excluded", "/also"].map(|path| desk.site.count(path)), [1; 3]);
    desk.run_exactly("crawl --out out --reset exlude").ended(2, "--reset exlude");
}

#[test]
fn a_given_option_replaces_even_with_its_default_and_the_depth_of_a_fetch_passes() {
    let desk = with_links();
    desk.run("crawl SITE/ --scope host --depth 5 --max-pages 1").ended(0, "");
    desk.run("fetch SITE/a --max-pages 1").ended(0, "");
    desk.run("crawl --scope prefix --max-pages 1").ended(0, "");
    let settings = last_settings(&desk);
    assert_eq!((&settings["scope"], &settings["depth"]), (&json!("prefix"), &json!(5)));
}

#[test]
fn a_remembered_block_list_that_is_gone_ends_the_resume_until_it_is_given_again() {
    let desk = with_links();
    desk.run("crawl SITE/ --blocklist blocked.txt --max-pages 1").ended(0, "");
    fs::rename(desk.path("blocked.txt"), desk.path("moved.txt")).unwrap();
    desk.run("crawl").ended(2, "blocked.txt, which cannot be read again");
    desk.run("crawl --blocklist moved.txt").ended(0, "");
    assert_eq!(desk.site.count("/blocked"), 0);
}

#[test]
fn a_resume_takes_no_more_pages_than_the_last_run_was_allowed() {
    let desk = with_links();
    desk.run("crawl SITE/ --max-pages 1").ended(0, "Kept 1 page");
    let said = desk.run("crawl").ended(0, "Kept 1 page").err;
    assert!(said.contains("--max-pages 1"), "{said}");
    desk.run("crawl --reset max-pages").ended(0, "Kept 3 pages");
}

#[test]
fn a_list_keeps_its_url_column_in_a_crawl_and_a_survey() {
    let desk = with_links();
    let other = desk.web.site("127.0.0.2");
    desk.write("list.csv", &format!("url,wanted\n{},SITE/a\n", other.url("/")));
    for (command, out) in [("fetch", "pages"), ("survey", "census")] {
        let command = format!("{command} --input list.csv --out {out} --contact team@example.org");
        let first = "--url-column wanted --allow-network 127.0.0.0/30 --delay 0 --max-pages 5";
        desk.run_exactly(&format!("{command} {first}")).ended(0, "");
        let said = desk.run_exactly(&command).ended(0, "").err;
        assert!(said.contains("--url-column wanted") && said.contains("--max-pages 5"), "{said}");
    }
    assert!(other.requests().is_empty());
}

#[test]
fn a_download_that_failed_its_checksum_is_not_saved_for_want_of_the_option() {
    let desk = with_links();
    let download = "download SITE/a --offered-by SITE/";
    desk.run(&format!("{download} --sha256 {}", "0".repeat(64))).ended(1, "checksum mismatch");
    desk.run(download).ended(1, "checksum mismatch");
    desk.run(&format!("{download} --reset sha256")).ended(0, "saved");
}

#[test]
fn false_in_a_config_file_turns_a_remembered_flag_off() {
    let desk = with_links();
    desk.run("crawl SITE/a --images --exhaustive").ended(0, "");
    desk.write("crawl.toml", "images = false\nquiet = false\n");
    desk.run("crawl --config crawl.toml").ended(0, "");
    let options = &last_settings(&desk)["options"];
    assert_eq!((&options["images"], &options["exhaustive"]), (&Value::Null, &json!(true)));
}

#[test]
fn a_network_in_a_block_list_covers_the_names_that_resolve_to_it() {
    let desk = Desk::new();
    let site = desk.web.site("named.example");
    desk.write("blocked.txt", "127.0.0.0/30\n");
    let network = "--resolve named.example=127.0.0.1 --allow-network 127.0.0.1";
    desk.run(&format!("fetch {} --blocklist blocked.txt {network}", site.url("/")))
        .ended(0, "skip.excluded");
    assert!(site.requests().is_empty());
}

#[cfg(unix)]
#[test]
fn two_seed_lists_under_a_path_that_is_not_utf_8_are_two_lists() {
    use std::os::unix::ffi::OsStrExt;
    let desk = with_links();
    let folder = desk.folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&folder).unwrap();
    let mut command = desk.command(&format!("fetch --allow-network 127.0.0.1 {}", crate::USUAL));
    for path in ["a", "also"] {
        fs::write(folder.join(path), desk.site.url(&format!("/{path}"))).unwrap();
        command.arg("--input").arg(folder.join(path));
    }
    crate::Outcome::from(command.output().unwrap()).ended(0, "Kept 2 pages");
}
