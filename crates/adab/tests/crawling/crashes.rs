//! Kills, interruptions, full disks and damaged folders.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use adab_folder::Folder;
use adab_testweb::{Reply, Site};
use adab_warc::Reader;

use crate::{Desk, Outcome, USUAL};

const PAGES: usize = 24;
const SEED: &str = "crawl SITE/0";

/// Pages that each link to the next two, and hold this many bytes that do not compress.
fn serve_pages(site: &Site, noise: usize) {
    for page in 0..PAGES {
        let links =
            [1, 2].map(|step| format!("<a href=/{}>next</a>", (page + step) % PAGES)).concat();
        let noise = (0..noise / 32)
            .map(|block| adab_policy::sha256_hex(format!("{page} {block}").as_bytes()));
        site.page(&format!("/{page}"), links + &noise.collect::<String>());
    }
}

pub fn start(desk: &Desk, arguments: &str) -> Child {
    desk.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// Every page is archived and logged exactly once, after this many repeated requests a host at most.
#[track_caller]
fn assert_whole(desk: &Desk, sites: &[&Site], repeats: usize) {
    let mut archived = Vec::new();
    for path in Folder::at(desk.path("out")).warc_files().unwrap() {
        let records =
            Reader::new(BufReader::new(File::open(path).unwrap())).unwrap().map(Result::unwrap);
        let responses = records.filter(|record| record.kind() == "response");
        archived.extend(responses.map(|record| record.target().unwrap().to_owned()));
    }
    let log = desk.log();
    for site in sites {
        for url in (0..PAGES).map(|page| site.url(&format!("/{page}"))) {
            assert_eq!(archived.iter().filter(|target| **target == url).count(), 1, "{url}");
            assert_eq!(log.iter().filter(|line| line["url"] == url).count(), 1, "{url}");
        }
        assert!(site.requests().len() <= 2 + PAGES + repeats, "{:?}", site.paths());
    }
    desk.run_exactly("verify out").ended(0, "");
}

#[test]
fn c37_kills_at_many_moments_lose_nothing_and_repeat_one_request_a_host_at_most() {
    let desk = Desk::new();
    let other = desk.web.site("a.example");
    let sites = [&desk.site, &other];
    sites.iter().for_each(|site| serve_pages(site, 0));
    // A server may note a killed process's request late, so each process signs its own.
    let contact = |process: usize| format!("team{process:02}@example.org");
    let options = "--resolve a.example=127.0.0.1 --out out --delay 0.02 --contact";
    let arguments = |process| format!("{SEED} {} {options} {}", other.url("/0"), contact(process));

    const KILLS: usize = 20;
    for kill in 0..KILLS {
        let before = desk.web.requests().len();
        let mut child = start(&desk, &arguments(kill));
        // Every fourth kill comes while the process starts, and the others just after a request.
        let (requests, pause) =
            if kill % 4 == 0 { (0, kill * 4000) } else { (kill % 4, kill * kill * 15) };
        wait_until(|| {
            desk.web.requests().len() >= before + requests || child.try_wait().unwrap().is_some()
        });
        std::thread::sleep(Duration::from_micros(pause as u64));
        child.kill().unwrap();
        assert_eq!(child.wait_with_output().unwrap().status.code().unwrap_or(0), 0, "kill {kill}");
    }
    desk.run_exactly(&arguments(KILLS)).ended(0, "");

    for site in sites {
        let (requests, mut asked) = (site.requests(), HashSet::new());
        for process in 0..=KILLS {
            let own = requests
                .iter()
                .filter(|seen| seen.header("user-agent").unwrap().contains(&contact(process)));
            assert!(
                own.filter(|seen| !asked.insert(&seen.path)).count() <= 1,
                "{process}: {:?}",
                site.paths()
            );
        }
        assert_eq!(asked.len(), 2 + PAGES);
    }
    assert_whole(&desk, &sites, KILLS);
}

#[test]
fn p1_a_full_delay_passes_after_a_kill_with_a_request_in_flight() {
    let desk = Desk::new();
    desk.site.robots("User-agent: *\nDisallow: /.well-known/");
    desk.site.in_turn("/", [Reply::html("").after(Duration::from_secs(60)), Reply::html("")]);
    let arguments = "crawl SITE/ --out out --contact team@example.org --delay 1";
    let mut child = start(&desk, arguments);
    wait_until(|| desk.site.count("/") == 1);
    // The delay since the last logged response passes while the request is in flight.
    std::thread::sleep(Duration::from_millis(300));
    let killed = std::time::SystemTime::now();
    child.kill().unwrap();
    child.wait().unwrap();

    desk.run_exactly(arguments).ended(0, "Kept 1 page");

    assert!(desk.site.requests()[2].arrived >= killed + Duration::from_secs(1));
}

#[test]
fn a_second_process_is_refused_and_ctrl_c_ends_the_first_resumably() {
    let desk = Desk::new();
    serve_pages(&desk.site, 0);
    let first = start(&desk, &format!("{SEED} --out out --contact team@example.org --delay 600"));
    wait_until(|| desk.site.count("/robots.txt") == 1);

    desk.run(SEED).ended(3, "another adab process is using out");
    let interrupt = format!("kill -INT {}", first.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());

    Outcome::from(first.wait_with_output().unwrap()).ended(0, "The same command goes on");
    desk.run(SEED).ended(0, "Kept 24 pages");
    assert_whole(&desk, &[&desk.site], 0);
}

#[test]
fn c38_a_full_disk_exits_3_and_the_same_command_goes_on_once_there_is_room() {
    let desk = Desk::new();
    serve_pages(&desk.site, 100_000);
    // Blocks of 512 bytes or, in some shells, 1,024. The state meets the first limits and the archive the last.
    let limits = [8, 200, 2000];
    for blocks in limits {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {SEED} {USUAL}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &desk.fill(&script), env!("CARGO_BIN_EXE_adab")])
            .current_dir(&desk.folder);
        Outcome::from(shell.output().unwrap()).ended(3, "adab: ");
    }

    desk.run(SEED).ended(0, "");

    assert_whole(&desk, &[&desk.site], limits.len());
}

#[test]
fn c37_damaged_state_or_output_is_reported_and_never_taken_for_a_new_crawl() {
    let desk = Desk::new();
    serve_pages(&desk.site, 0);
    desk.run(&format!("{SEED} --max-pages 5")).ended(0, "The same command goes on");
    let warc = Folder::at(desk.path("out")).warc_files().unwrap().remove(0);
    let [state, log, settings] =
        ["state.sqlite", "signals.jsonl", "settings.jsonl"].map(|name| desk.path("out").join(name));

    let halved: fn(&[u8]) -> Option<Vec<u8>> = |bytes| Some(bytes[..bytes.len() / 2].to_vec());
    let damages = [
        (&state, (|_| None) as fn(&[u8]) -> Option<Vec<u8>>),
        (&state, |_| Some(Vec::new())),
        (&state, |bytes| Some(vec![b'x'; bytes.len()])),
        (&state, halved),
        (&log, |_| None),
        (&log, halved),
        (&warc, halved),
        (&settings, halved),
    ];
    for (path, damage) in damages {
        let whole = fs::read(path).unwrap();
        damage(&whole)
            .map_or_else(|| fs::remove_file(path), |bytes| fs::write(path, bytes))
            .unwrap();
        desk.run(SEED).ended(3, path.file_name().unwrap().to_str().unwrap());
        fs::write(path, whole).unwrap();
    }

    desk.run(&format!("{SEED} --reset max-pages")).ended(0, "");
    assert_whole(&desk, &[&desk.site], 0);
}
