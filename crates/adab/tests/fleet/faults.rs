use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use adab_testweb::Reply;

use crate::harness::{DATABASE, Fleet, succeeds, until, variable};

#[test]
#[ignore = "needs PostgreSQL"]
fn p1_sites_see_one_polite_crawler_through_a_kill_a_pause_and_a_database_restart() {
    let _alone = DATABASE.write();
    let fleet = Fleet::new(12, 50, Duration::from_millis(300));
    let mut workers = ["a", "b", "c", "d"].map(|name| fleet.worker(name));
    until("all four are at work", || {
        ["a", "b", "c", "d"].iter().all(|name| fleet.has_stored(name, 5))
    });

    workers[0].signal("KILL");
    workers[1].signal("STOP");
    let struck = SystemTime::now();
    let asked_since = |time| {
        fleet.sites.iter().all(|site| {
            site.requests().iter().any(|request| request.arrived > time) || site.count("/49") > 0
        })
    };
    until("their hosts are taken over", || asked_since(struck + Duration::from_secs(1)));
    workers[1].signal("CONT");
    until("the paused one has noticed", || workers[1].said().contains("joins again"));
    succeeds(Command::new(adab_testkit::workspace().join(".ci/servers")).arg("restart-postgres"));
    workers[1..].iter_mut().for_each(|worker| worker.ends_well());

    assert!(workers[2].said().contains("waiting for the database"));
    fleet.assert_polite();
    for site in &fleet.sites {
        assert!(
            fleet.web.gaps(site.host()).into_iter().all(|gap| gap < Duration::from_secs(30)),
            "{} was left too long",
            site.host()
        );
        assert_eq!(site.count("/robots.txt"), 1);
        // robots.txt and tdmrep.json, and a repeat for each of the two workers that lost their lease.
        assert!(site.requests().len() <= fleet.pages + 4);
    }
    assert_eq!(fleet.stored().len(), fleet.total());
    fleet.assert_released_once("out", fleet.total());
    succeeds(fleet.adab().args(["verify", "out"]));
}

/// A way to the database that can be cut.
struct Cable {
    port: u16,
    sockets: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Cable {
    fn to(address: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cable = Self {
            port: listener.local_addr().unwrap().port(),
            sockets: Arc::new(Mutex::new(Some(Vec::new()))),
        };
        let sockets = cable.sockets.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Some(open) = &mut *sockets.lock().unwrap() else { return };
                let far = TcpStream::connect(&address).unwrap();
                for (mut from, mut to) in [(&near, &far), (&far, &near)]
                    .map(|(from, to)| (from.try_clone().unwrap(), to.try_clone().unwrap()))
                {
                    to.set_nodelay(true).unwrap();
                    std::thread::spawn(move || io::copy(&mut from, &mut to));
                }
                open.extend([near, far]);
            }
        });
        cable
    }

    fn cut(&self) {
        self.sockets
            .lock()
            .unwrap()
            .take()
            .unwrap()
            .iter()
            .for_each(|socket| _ = socket.shutdown(Shutdown::Both));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn p1_a_worker_that_is_cut_off_hangs_up_before_its_host_is_taken_over() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 3, Duration::from_millis(200));
    let endless = Reply::html(vec![b' '; 1000]).dripping(1, Duration::from_millis(100));
    fleet.sites[0].in_turn("/1", [endless, Reply::html("whole this time")]);
    let address = variable("ADAB_TEST_POSTGRES").split(['@', '/']).nth(3).unwrap().to_owned();
    let cable = Cable::to(address.clone());
    let by_cable = fleet.frontier().replace(&address, &format!("127.0.0.1:{}", cable.port));
    let _cut_off = fleet.spawn(
        "a",
        fleet.bare_crawl().args(["--frontier", &by_cable, "--delay", "0.2", "--out", "out/a"]),
    );
    until("the long response has begun", || fleet.sites[0].count("/1") == 1);

    cable.cut();
    fleet.worker("b").ends_well();

    fleet.assert_polite();
    assert_eq!(fleet.sites[0].count("/1"), 2);
    assert_eq!(fleet.stored().into_values().collect::<Vec<_>>(), [1, 1, 1]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn p1_r4_s6_a_host_that_other_hosts_need_keeps_one_pace_one_robots_txt_and_its_stop() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(6, 25, Duration::from_millis(200));
    let publisher = fleet.web.site("127.0.7.100");
    publisher.on("/closed", Reply::status(403));
    let policy = r#"{"permission": [{"action": "tdm:mine"}]}"#;
    for (index, site) in fleet.sites.iter().enumerate() {
        let (name, reserved) = (format!("/policy-{index}"), |url: String| {
            Reply::html(format!("<p>{url}</p>"))
                .header("tdm-reservation", "1")
                .header("tdm-policy", url)
        });
        publisher.on(&name, Reply::of("application/json", policy));
        site.on("/15", reserved(publisher.url(&name)))
            .on("/16", reserved(publisher.url("/policy-0")));
        site.on("/24", reserved(publisher.url("/closed")));
    }

    let mut workers = ["a", "b", "c"].map(|name| fleet.worker(name));
    workers.iter_mut().for_each(|worker| worker.ends_well());

    assert!(["a", "b", "c"].iter().filter(|name| fleet.has_stored(name, 1)).count() > 1);
    assert!(fleet.web.gaps("127.0.7.100").into_iter().all(|gap| gap >= fleet.delay));
    let asked = publisher.paths();
    assert_eq!(
        asked.iter().collect::<std::collections::BTreeSet<_>>().len(),
        asked.len(),
        "{asked:?}"
    );
    assert_eq!((asked[0].as_str(), asked[asked.len() - 1].as_str()), ("/robots.txt", "/closed"));
    fleet.assert_polite();
}

/// Makes the seeds names of one address, and returns the options that resolve them.
fn name_the_first_site(fleet: &Fleet, names: usize) -> Vec<String> {
    let site = &fleet.sites[0];
    let hosts = || (0..names).map(|number| format!("name{number}.example"));
    let seeds: String =
        hosts().map(|host| site.url("/page\n").replace(site.host(), &host)).collect();
    std::fs::write(fleet.path("seeds.txt"), seeds).unwrap();
    hosts().map(|host| format!("--resolve={host}={}", site.host())).collect()
}

fn worker_with(fleet: &Fleet, name: &str, options: &[String]) -> crate::harness::Worker {
    let out = format!("out/{name}");
    fleet.spawn(name, fleet.crawl().args(["--worker", name, "--out", &out]).args(options))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn p8_the_cap_for_an_address_holds_across_a_fleet_with_more_workers_than_that() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 1, Duration::from_millis(100));
    let mut options = name_the_first_site(&fleet, 24);
    options.push("--per-address=2".to_owned());
    let counts = Arc::new(Mutex::new((0, 0)));
    let seen = counts.clone();
    fleet.sites[0].page("/", "").handle("/page", move |_| {
        let change = |by| {
            let (in_flight, most) = &mut *seen.lock().unwrap();
            *in_flight += by;
            *most = (*in_flight).max(*most);
        };
        change(1);
        std::thread::sleep(Duration::from_millis(400));
        change(-1);
        Reply::html("<p>A page.")
    });

    let mut workers = ["a", "b", "c"].map(|name| worker_with(&fleet, name, &options));
    workers.iter_mut().for_each(|worker| worker.ends_well());

    assert_eq!(fleet.stored().len(), 24);
    assert!(counts.lock().unwrap().1 <= 2, "{counts:?}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn r10_a_worker_that_is_cut_off_gives_its_hosts_back() {
    let _shared = DATABASE.read();
    let fleet = Fleet::new(1, 1, Duration::from_millis(100));
    let resolving = name_the_first_site(&fleet, 20);
    fleet.sites[0].page("/page", "<p>A page.");
    let dns = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let failing_dns = [format!("--dns={}", dns.local_addr().unwrap())];
    std::thread::spawn(move || {
        let mut message = [0; 512];
        while let Ok((length, client)) = dns.recv_from(&mut message) {
            // The question, marked as an answer that says SERVFAIL.
            message[2..4].copy_from_slice(&[0x81, 0x82]);
            _ = dns.send_to(&message[..length], client);
        }
    });

    let cut_off = worker_with(&fleet, "a", &failing_dns);
    until("it says so", || cut_off.said().contains("DNS is not answering"));
    worker_with(&fleet, "b", &resolving).ends_well();

    assert_eq!(fleet.stored().len(), 20);
}
