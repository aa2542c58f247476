//! Each kind of broken promise is caught.

use std::fs;

use adab_crawl::{Decision, Line, Outcome, Rule};
use adab_folder::{FORMAT, Folder, Output, Takedown, Target};
use adab_policy::Verdicts;
use adab_testweb::Reply;
use adab_verify::{Promise, verify_against};
use adab_warc::{Draft, Packing};
use jiff::SignedDuration;

use crate::{Scene, line, links};

fn crawled() -> Scene {
    let scene = Scene::new();
    (scene.site)
        .robots("User-agent: *\nDisallow: /private\nCrawl-delay: 5\nContent-Signal: /a search=no")
        .page("/", links("/a /b /refused /private /busy"))
        .page("/a", "a")
        .page("/b", "<meta name=robots content=nofollow>")
        .page("/refused", "<meta name=robots content=noai>")
        .in_turn("/busy", [Reply::status(429).header("Retry-After", "45"), Reply::status(404)]);
    scene.crawl().passes();
    scene
}

fn shift(line: &mut Line, seconds: i64) {
    let by = SignedDuration::from_secs(seconds);
    (line.sent_at, line.done_at) = (line.sent_at.map(|at| at + by), line.done_at.map(|at| at + by));
}

#[test]
fn an_edited_removed_or_moved_line_is_caught() {
    let scene = crawled();
    let path = Folder::at(scene.out()).log_path();
    let text = fs::read_to_string(&path).unwrap();
    type Edit = fn(&mut Vec<String>);
    let edits: [(Edit, &str); 5] = [
        (|lines| lines[2] = lines[2].replace("\"status\":200", "\"status\":203"), "chain breaks"),
        (|lines| _ = lines.remove(3), "chain breaks"),
        (|lines| lines.swap(3, 4), "chain breaks"),
        (|lines| _ = lines.pop(), "lines were removed"),
        (|lines| lines[3] = "nonsense".into(), "not a log line"),
    ];
    for (edit, words) in edits {
        let mut lines = text.lines().map(String::from).collect();
        edit(&mut lines);
        fs::write(&path, lines.join("\n") + "\n").unwrap();
        scene.breaks(Promise::Log, words);
    }
}

#[test]
fn a_published_link_shows_a_log_that_was_rewritten_whole() {
    let scene = crawled();
    let link = scene.verify().logs[0].last_link;
    let holds = || verify_against(&Output::open([scene.out()]).unwrap(), &[link], None).unwrap().ok;
    assert!(holds());
    scene.forge(|lines| line(lines, "/a").title = Some("Another".into())).passes();
    assert!(!holds());
}

#[test]
fn a_faulty_crawler_with_a_whole_chain_is_caught() {
    type Fault = (fn(&mut Vec<Line>), Promise, &'static str);
    let faults: [Fault; 16] = [
        (|it| line(it, "/a").user_agent = "other".into(), Promise::Identity, "User-Agent"),
        (|it| line(it, "/a").address = "10.0.0.1".parse().ok(), Promise::Address, "10.0.0.1"),
        (|it| line(it, "/a").settings = "other".into(), Promise::Log, "settings"),
        (
            |it| {
                let it = line(it, "/busy");
                it.url = it.url.replace("busy", "private")
            },
            Promise::Robots,
            "does not allow",
        ),
        (|it| _ = it.remove(0), Promise::Robots, "had not been read"),
        (|it| shift(line(it, "/busy"), 90_000), Promise::Robots, "over 24 hours"),
        (
            |it| {
                it.push(it[0].clone());
                shift(it.last_mut().unwrap(), 5000)
            },
            Promise::Robots,
            "asked for again",
        ),
        (|it| _ = it.remove(1), Promise::Signals, "tdmrep.json had not"),
        (|it| line(it, "/a").signals.clear(), Promise::Signals, "leaves out content-signal"),
        (|it| line(it, "/b").signals.clear(), Promise::Signals, "leaves out robots"),
        (
            |it| line(it, "/refused").decide(&Verdicts::ALLOWED, Default::default()),
            Promise::Decisions,
            "robots_tag.noai",
        ),
        (|it| shift(line(it, "/refused"), -1), Promise::Pace, "Crawl-delay"),
        (|it| shift(line(it, "/busy"), -30), Promise::Pace, "429"),
        (
            |it| {
                let at = line(it, "/busy").done_at;
                line(it, "/a").done_at = at
            },
            Promise::Pace,
            "in flight",
        ),
        (|it| line(it, "/busy").status = Some(403), Promise::Stops, "did not stop"),
        (|it| line(it, "/refused").refuse(Rule::Forbidden), Promise::Stops, "after its stop"),
    ];
    let scene = crawled();
    let honest = scene.lines();
    for (fault, promise, words) in faults {
        scene.forge(|lines| *lines = honest.clone()).forge(fault).breaks(promise, words);
    }
}

#[test]
fn content_that_no_line_permits_is_caught() {
    let scene = crawled();
    let warc = Folder::at(scene.out()).warc_files().unwrap().remove(0);
    let honest = fs::read(&warc).unwrap();
    for path in ["/refused", "/private"] {
        let mut bytes = honest.clone();
        Draft::new("resource", scene.options.clock.now())
            .field("WARC-Target-URI", scene.site.url(path))
            .write("text/html", b"", b"secret", Packing::Deflate, &mut bytes);
        fs::write(&warc, bytes).unwrap();
        scene.breaks(Promise::Storage, "no line accounts");
    }
    fs::write(&warc, honest).unwrap();
    for folder in ["files", "partial", "warc"] {
        let path = scene.out().join(folder).join("stray");
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, "x")).unwrap();
        assert_eq!(scene.verify().findings[0].file, path);
        fs::remove_file(path).unwrap();
    }
    scene
        .forge(|it| line(it, "/a").decision = Decision::IndexOnly)
        .breaks(Promise::Storage, "was kept");
    scene.forge(|it| (line(it, "/b").warc, line(it, "/b").outcome) = (None, Outcome::Indexed));
    scene.breaks(Promise::Storage, "no line accounts for the response");
}

#[test]
fn a_changed_record_or_file_is_caught() {
    let scene = crawled();
    scene.download("/a", scene.offer());
    let mut lines = scene.lines();
    let file = scene.out().join(line(&mut lines, "/a").file.as_ref().unwrap());
    fs::write(&file, "other").unwrap();
    scene.breaks(Promise::Digests, "does not have the logged SHA-256");
    fs::remove_file(file).unwrap();
    scene.breaks(Promise::Digests, "is missing");

    let place = line(&mut lines, "/b").warc.clone().unwrap();
    let warc = scene.out().join("warc").join(place.file);
    let mut bytes = fs::read(&warc).unwrap();
    bytes[place.offset as usize + 100] ^= 1;
    fs::write(warc, bytes).unwrap();
    scene.breaks(Promise::Digests, "cannot be read");
}

#[test]
fn a_takedown_passes_only_when_it_is_both_recorded_and_carried_out() {
    let scene = crawled();
    let (folder, time) = (Folder::at(scene.out()), scene.options.clock.now());
    let target = Target::Url(scene.site.url("/a").parse().unwrap());
    folder.add_takedowns(&[Takedown { format: FORMAT, time, target }]).unwrap();
    scene.breaks(Promise::Takedowns, "still there");

    let place = line(&mut scene.lines(), "/a").warc.clone().unwrap();
    let warc = folder.warc_path().join(place.file);
    let mut bytes = fs::read(&warc).unwrap();
    let filler = adab_warc::erased(place.length as usize, time).unwrap();
    bytes[place.offset as usize..][..filler.len()].copy_from_slice(&filler);
    fs::write(warc, bytes).unwrap();
    scene.passes();

    fs::remove_file(folder.takedowns_path()).unwrap();
    scene.breaks(Promise::Takedowns, "no takedown covers it");
}

#[test]
fn workers_that_do_not_share_their_pace_are_caught() {
    let mut scene = crawled();
    scene.options.clock = Scene::new().options.clock;
    scene.crawl_into(&scene.folder.path().join("two"));
    scene.breaks(Promise::Pace, "127.0.0.1 was asked");
}

#[test]
fn refusals_in_a_row_that_did_not_stop_the_host_are_caught() {
    let scene = Scene::new();
    scene.site.page("/", links("/a /b /c")).on("/.well-known/tdmrep.json", Reply::status(403));
    scene.site.on("/a", Reply::status(451)).on("/b", Reply::status(418));
    scene.crawl().passes();
    scene.forge(|lines| line(lines, "/c").status = Some(406));
    scene.breaks(Promise::Stops, "the third refusal in a row");
}

#[test]
fn p10_more_than_ten_requests_to_one_domain_in_a_delay_are_caught() {
    let mut scene = Scene::new();
    let hosts: Vec<_> = (0..12).map(|number| format!("{number}.a.example")).collect();
    let on_host = |host: &String| scene.site.url("/").replace("127.0.0.1", host);
    scene.site.page("/", links(&hosts.iter().map(on_host).collect::<Vec<_>>().join(" ")));
    let resolved = hosts.iter().map(|host| format!("{host}=127.0.0.1").parse().unwrap());
    scene.options.network.resolve = resolved.collect();
    scene.options.scope = adab_crawl::Scope::Any;
    scene.crawl().passes();

    scene.forge(|lines| {
        let is_first = |line: &&mut Line| line.host != "127.0.0.1" && line.url.ends_with(".txt");
        let mut firsts: Vec<_> = lines.iter_mut().filter(is_first).collect();
        let earliest = firsts.iter().filter_map(|line| line.sent_at).min();
        firsts.iter_mut().for_each(|line| line.sent_at = earliest);
    });

    scene.breaks(Promise::Pace, "more than ten requests");
}
