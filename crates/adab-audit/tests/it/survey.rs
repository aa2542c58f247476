//! Surveys of a few hosts, each on a loopback address of its own.

use std::fs;
use std::time::Duration;

use adab_audit::{Access, HostList, HostRow, Preference, RobotsState, Survey, Surveyed};
use adab_crawl::{Options, UrlList};
use adab_policy::Purpose;
use adab_testweb::{Reply, Site, Web};
use tempfile::TempDir;

struct Field {
    web: Web,
    options: Options,
    sites: Vec<Site>,
    folder: TempDir,
}

impl Field {
    fn of(robots: impl IntoIterator<Item = Reply>) -> Self {
        let (web, options) = crate::web();
        let site = |(reply, number)| {
            let site = web.site(&format!("127.0.0.{number}"));
            site.on("/robots.txt", reply).page("/", "<title>Home</title>SECRET TEXT");
            site
        };
        let sites = robots.into_iter().zip(1..).map(site).collect();
        Self { web, options, sites, folder: TempDir::new().unwrap() }
    }

    /// The list names each site twice, and has one bad line.
    async fn run(&self) -> Surveyed {
        self.run_waiting(Survey::MAX_CRAWL_DELAY).await
    }

    async fn run_waiting(&self, max_crawl_delay: Duration) -> Surveyed {
        let list = self.folder.path().join("hosts.txt");
        let lines =
            self.sites.iter().map(|it| format!("{}\n{}\n", it.url(""), it.url("/deep/page")));
        fs::write(&list, lines.collect::<String>() + "ftp://example.org/\n").unwrap();
        let mut survey =
            Survey::open(self.options.clone(), &self.folder.path().join("out")).unwrap();
        survey.max_crawl_delay = max_crawl_delay;
        survey.run(hosts(&list)).await.unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join("out").join(name)).unwrap()
    }

    fn rows(&self) -> Vec<HostRow> {
        let text = self.read("survey.jsonl");
        let mut rows: Vec<HostRow> =
            text.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
        rows.sort_by_key(|row| row.host.clone());
        rows
    }
}

fn hosts(list: &std::path::Path) -> HostList {
    HostList::read(vec![UrlList::open(list, None).unwrap()], |_| {}).unwrap()
}

fn mixed() -> Field {
    Field::of([
        Reply::text(
            "User-agent: *\nDisallow: /a/\nContent-Signal: search=yes, ai-train=no\n\nUser-agent: GPTBot\nDisallow: /\n",
        ),
        Reply::text("User-agent: *\nDisallow: /\n\nUser-agent: Googlebot\nAllow: /\n"),
        Reply::status(404),
        Reply::html("<!doctype html><p>SECRET TEXT"),
        Reply::status(500),
        Reply::status(403),
        Reply::raw(""),
    ])
}

#[tokio::test]
async fn each_host_gets_a_row_and_those_that_could_not_be_asked_are_counted_apart() {
    let field = mixed();
    field.sites[2].page("/", "<meta name=robots content=noai>");
    let surveyed = field.run().await;
    let (census, rows) = (&surveyed.census, field.rows());
    assert_eq!(
        (census.hosts, census.answered, census.homes_read, surveyed.bad_lines),
        (7, 4, 3, 1)
    );
    assert_eq!(
        Vec::from_iter(census.not_asked.keys()),
        ["no answer", "status 500", "stop.forbidden"]
    );
    let top = &census.crawlers[0];
    assert_eq!((top.token, top.blocked_by_name, top.blocked, top.open), ("GPTBot", 1, 1, 2));

    use RobotsState::{Found, Missing, NotRobots, Unknown};
    let states = Vec::from_iter(rows.iter().map(|row| row.robots));
    assert_eq!(states, [Found, Found, Missing, NotRobots, Unknown, Unknown, Unknown]);
    assert_eq!(
        [rows[0].crawlers["CCBot"], rows[1].crawlers["Applebot"]],
        [Access::Partly, Access::Open]
    );
    let stated = [(Purpose::Search, Preference::Allowed), (Purpose::Train, Preference::Refused)];
    assert_eq!(rows[0].uses, stated.into());
    assert_eq!(rows[2].marks, ["noai".to_owned()].into());
    assert!(rows[4].crawlers.is_empty());
}

#[tokio::test]
async fn a_survey_keeps_the_crawls_promises() {
    let field = mixed();
    field.run().await;
    assert_eq!(field.sites[0].paths(), ["/robots.txt", "/.well-known/tdmrep.json", "/"]);
    assert!(field.web.gaps("127.0.0.1").iter().all(|gap| *gap >= Duration::from_secs(3)));
    for closed in [1, 4, 5] {
        assert_eq!(field.sites[closed].paths(), ["/robots.txt"]);
    }
    for name in ["survey.jsonl", "survey.csv", "survey.html", "signals.jsonl"] {
        assert!(!field.read(name).contains("SECRET"), "{name}");
    }
}

#[tokio::test]
async fn a_resumed_survey_asks_nothing_again_until_a_failed_host_is_due() {
    let mut field = mixed();
    field.options.max_pages = Some(2);
    assert!(!field.run().await.finished);
    assert_eq!(field.rows().len(), 2);
    assert!(field.read("survey.html").contains("Hosts with a row: 2; hosts in the list: 7"));
    let torn = field.read("survey.jsonl") + r#"{"version":1,"host":"127.0"#;
    fs::write(field.folder.path().join("out/survey.jsonl"), torn).unwrap();

    field.options.max_pages = None;
    assert!(field.run().await.finished);
    let (rows, requests) = (field.rows(), field.web.requests().len());
    let not_asked = field.run().await.census.not_asked;
    assert_eq!((field.web.requests().len(), field.sites[0].count("/")), (requests, 1));
    assert_eq!((&field.rows()[..5], not_asked.len()), (&rows[..5], 3));

    field.sites[4].robots("");
    field.options.clock.advance(Duration::from_secs(25 * 3600));
    assert_eq!((field.run().await.census.answered, field.sites[0].count("/")), (5, 1));
    field.options.refresh = true;
    assert_eq!((field.run().await.census.hosts, field.sites[0].count("/")), (7, 2));
}

#[tokio::test]
async fn an_interrupted_survey_ends_cleanly_and_records_no_host_as_failed() {
    let field = mixed();
    let list = field.folder.path().join("hosts.txt");
    fs::write(&list, field.sites[0].url("/")).unwrap();
    let survey = Survey::open(field.options.clone(), &field.folder.path().join("out")).unwrap();
    let monitor = survey.monitor();
    field.sites[0].handle("/robots.txt", move |_| {
        monitor.interrupt();
        Reply::text("")
    });
    let surveyed = survey.run(hosts(&list)).await.unwrap();
    assert_eq!((surveyed.finished, surveyed.census.hosts), (false, 0));
    assert_eq!(field.run().await.census.answered, 4);
    assert_eq!(field.sites[0].count("/robots.txt"), 1);
}

#[tokio::test]
async fn a_sites_text_is_no_formula_and_no_markup() {
    let field = Field::of([Reply::text("User-agent: *\nContent-Signal: =cmd(),\"<script>\n")]);
    field.run().await;
    let sheet = field.read("survey.csv");
    let records: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).into_records().collect();
    let cells = Vec::from_iter(records[0].as_ref().unwrap());
    assert_eq!(cells.get(cells.len() - 2), Some(&"robots.txt content-signal: =cmd(),\"<script>"));
    assert!(!field.read("survey.html").contains("<script"));
}

#[tokio::test]
async fn a_host_with_a_long_crawl_delay_is_completed_only_on_request_and_at_its_pace() {
    let field = Field::of([Reply::text("User-agent: *\nDisallow: /a/\nCrawl-delay: 600\n")]);
    let census = field.run().await.census;
    assert_eq!((census.answered, census.homes_read, field.web.requests().len()), (1, 0, 1));
    assert_eq!(field.run_waiting(Duration::from_secs(900)).await.census.homes_read, 1);
    let gaps = field.web.gaps("127.0.0.1");
    assert!(gaps.len() == 2 && gaps.iter().all(|gap| gap.as_secs() >= 600), "{gaps:?}");
}

#[tokio::test]
async fn a_tdmrep_file_that_reserves_a_part_of_the_site_counts() {
    let field = Field::of([Reply::text("")]);
    let file = r#"[{"location": "/articles/*", "tdm-reservation": 1}]"#;
    field.sites[0].on("/.well-known/tdmrep.json", Reply::of("application/json", file));
    let census = field.run().await.census;
    assert_eq!((census.signals["tdmrep"], census.partly_reserved), (1, 1));
    assert_eq!(field.rows()[0].reserved_paths, ["/articles/*"]);
}

#[tokio::test]
async fn a_host_is_not_credited_with_the_signals_of_the_site_that_it_redirects_to() {
    let own = Reply::text("User-agent: GPTBot\nDisallow: /\n");
    let field =
        Field::of([own.clone(), own, Reply::text("User-agent: *\nContent-Signal: ai-train=no\n")]);
    let target = &field.sites[2];
    target.page("/", "<meta name=robots content=noai>");
    target.on(
        "/.well-known/tdmrep.json",
        Reply::text(r#"[{"location": "/", "tdm-reservation": 1}]"#),
    );
    for path in ["/", "/.well-known/tdmrep.json"] {
        field.sites[..2]
            .iter()
            .for_each(|site| _ = site.on(path, Reply::redirect(target.url(path))));
    }
    field.sites[1].on("/robots.txt", Reply::redirect(target.url("/robots.txt")));
    let census = field.run().await.census;
    assert_eq!((Vec::from_iter(census.signals.into_values()), census.answered), (vec![1, 1, 1], 2));
    assert_eq!(field.rows()[0].crawlers["GPTBot"], Access::BlockedByName);
}

#[tokio::test]
async fn a_home_page_that_was_not_read_is_unknown_and_in_no_share() {
    let field = Field::of([Reply::text(""), Reply::text("User-agent: *\nDisallow: /\n")]);
    field.sites[0].page("/", "<meta name=robots content=noai>");
    let table = field.run().await.census.signal_table(adab_report::Language::English).to_string();
    assert_eq!(
        Vec::from_iter(table.lines().nth(1).unwrap().split_whitespace()),
        ["noai", "1", "1", "100%"]
    );
    let sheet = field.read("survey.csv");
    let rows = csv::Reader::from_reader(sheet.as_bytes())
        .into_deserialize::<std::collections::HashMap<String, String>>();
    let mut cells: Vec<String> = rows.map(|row| row.unwrap()["noai"].clone()).collect();
    cells.sort();
    assert_eq!(cells, ["", "true"]);
}

#[tokio::test]
async fn a_tdmrep_file_that_gives_no_answer_is_unknown_and_in_no_share() {
    let field = Field::of([Reply::text(""), Reply::text("")]);
    let reserving = Reply::text(r#"[{"location": "/", "tdm-reservation": 1}]"#);
    field.sites[0].on("/.well-known/tdmrep.json", reserving);
    field.sites[1].on("/.well-known/tdmrep.json", Reply::status(500));
    let table = field.run().await.census.signal_table(adab_report::Language::English).to_string();
    assert_eq!(
        Vec::from_iter(table.lines().nth(1).unwrap().split_whitespace()),
        ["TDMRep", "1", "1", "100%"]
    );
}
