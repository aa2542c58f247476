//! The folder's files and their readers.

use std::fs;
use std::path::Path;
use std::time::Duration;

use adab_folder::*;
use adab_policy::{Identity, Policy, record_id};
use jiff::Timestamp;
use proptest::prelude::*;
use tempfile::TempDir;
use url::Url;

fn url(path: &str) -> Url {
    Url::parse("https://a.example/").unwrap().join(path).unwrap()
}

fn settings() -> Settings {
    let policy = Policy::new(Identity::new("adab", "team@example.org", None).unwrap());
    Settings::new(policy, "w", 1, Timestamp::UNIX_EPOCH)
}

fn line(path: &str, kind: Kind, second: u64) -> Line {
    Line::new(&url(path), kind, Timestamp::UNIX_EPOCH + Duration::from_secs(second), &settings())
}

fn chained(lines: &[Line]) -> Vec<u8> {
    let (mut chain, mut bytes) = (Chain::default(), Vec::new());
    lines.iter().for_each(|line| chain.write(line, &mut bytes));
    bytes
}

fn write(path: &Path, lines: &[Line]) -> Folder {
    let folder = Folder::at(path);
    fs::create_dir_all(path).unwrap();
    folder.add_settings(&settings()).unwrap();
    fs::write(folder.log_path(), chained(lines)).unwrap();
    folder
}

fn holds(log: &[u8]) -> bool {
    let mut chain = Chain::default();
    log.trim_ascii_end().split(|&byte| byte == b'\n').all(|line| chain.follow(line))
}

#[test]
fn a_urls_last_line_stands_across_workers_and_in_each_logs_own_order() {
    let desk = TempDir::new().unwrap();
    let page = |path, second| line(path, Kind::Page, second);
    write(
        &desk.path().join("one"),
        &[page("/a", 1), page("/b", 6), page("/b", 5), line("/a", Kind::Robots, 9)],
    );
    write(&desk.path().join("two"), &[page("/a", 2), page("/b", 3)]);

    let output = Output::open([desk.path()]).unwrap();

    let latest = output.latest().unwrap().map(Result::unwrap);
    assert_eq!(
        latest.map(|entry| (entry.folder, entry.number)).collect::<Vec<_>>(),
        [(1, 1), (0, 3)]
    );
    assert_eq!(output.lines().unwrap().count(), 6);
    assert_eq!(output.settings_of(&page("/a", 1)).unwrap(), &settings());
}

#[test]
fn a_torn_last_line_is_left_out_and_a_damaged_one_is_named() {
    let desk = TempDir::new().unwrap();
    let folder = write(desk.path(), &[line("/a", Kind::Page, 1)]);
    let whole = fs::read(folder.log_path()).unwrap();

    fs::write(folder.log_path(), [&whole[..], &whole[..50]].concat()).unwrap();
    assert_eq!(folder.log().unwrap().map(Result::unwrap).count(), 1);

    fs::write(folder.log_path(), [&whole[..], &whole[..50], b"\n"].concat()).unwrap();
    let error = folder.log().unwrap().nth(1).unwrap().unwrap_err();
    assert!(error.to_string().contains("signals.jsonl is damaged: line 2"), "{error}");
}

#[test]
fn a_newer_format_and_a_folder_without_a_crawl_are_refused() {
    let desk = TempDir::new().unwrap();
    assert!(matches!(Output::open([desk.path()]), Err(FolderError::NotACrawl(_))));
    fs::write(Folder::at(desk.path()).settings_path(), format!("{{\"format\": {}}}\n", FORMAT + 1))
        .unwrap();
    assert!(matches!(Output::open([desk.path()]), Err(FolderError::Newer { .. })));
}

#[test]
fn a_folder_has_one_writer_and_a_place_cannot_point_outside_it() {
    let desk = TempDir::new().unwrap();
    let folder = write(desk.path(), &[]);
    let lock = folder.lock().unwrap();
    assert!(lock.is_some() && folder.lock().unwrap().is_none());

    let place = Place::new("../../outside".into(), 0, 1);
    assert_eq!(
        Output::open([desk.path()]).unwrap().archive().path_of(&place),
        folder.warc_path().join("outside")
    );
}

#[test]
fn u12_a_takedown_covers_other_spellings_of_its_url_and_a_domains_subdomains() {
    let targets = [
        Target::Url(url("/ع")),
        Target::Id(record_id(url("/id").as_str())),
        Target::Domain("b.example".into()),
    ];
    let takedowns: Takedowns = targets.iter().collect();
    let paths = ["/%d8%b9?PHPSESSID=1", "/id", "//www.b.example/x", "/ع/more", "//ab.example/"];
    assert_eq!(paths.map(|path| takedowns.covers(&url(path))), [true, true, true, false, false]);
}

proptest! {
    #![proptest_config(adab_testkit::seeded(200))]

    #[test]
    fn lines_written_ahead_of_their_turn_make_the_same_log(rows in prop::collection::vec((any::<String>(), 0..12u64), 0..40)) {
        let row = |(url, second)| Line { url, worker: ",\"url\":\"\"".into(), ..line("/", Kind::Page, second) };
        let (lines, mut unlinked): (Vec<Line>, _) = (rows.into_iter().map(row).collect(), Unlinked::default());
        lines.iter().for_each(|line| unlinked.push(&mut line.clone()));

        let mut log = unlinked.into_text();
        Chain::default().link(&mut log);

        prop_assert_eq!(log, chained(&lines));
    }

    #[test]
    fn a_line_with_any_title_reads_back_and_any_edit_breaks_the_chain(
        title in any::<String>(),
        at in any::<prop::sample::Index>(),
    ) {
        let titled = Line { title: Some(format!("{title}\n\",\"chain\":\"")), ..line("/a", Kind::Page, 1) };
        let mut log = chained(&[titled.clone(), line("/b", Kind::Page, 2)]);
        let (first, second) = log.split_at(log.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        prop_assert_eq!(serde_json::from_slice::<Line>(first).unwrap(), titled);
        prop_assert!(holds(&log) && !holds(second));

        *at.get_mut(&mut log) ^= 1;
        prop_assert!(!holds(&log));
    }
}
