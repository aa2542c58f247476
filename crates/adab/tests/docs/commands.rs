//! Runs the examples of the README and of each page, in order, with example hosts replaced by a site on loopback.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use adab_testweb::{Reply, Site, Web};

/// `adab` is the real binary, with the options that a loopback site needs. Only the checks of a robots.txt may find
/// something. pywb must replay a page of the index. The build tools are what `.ci/run` itself runs.
const PRELUDE: &str = r#"
set -e
adab() {
  local status=0 allowed=0 near="--allow-network 127.0.0.1 --dns 127.0.0.1:9 --delay 0"
  case "$1 $2" in
    crawl* | fetch* | get* | download* | survey* | recheck*) "$ADAB" "$@" $near || status=$? ;;
    audit*) "$ADAB" "$@" $near || status=$?; allowed=1 ;;
    robots*) "$ADAB" "$@" || status=$?; allowed=1 ;;
    serve* | tester*) timeout 1 "$ADAB" "$@" || status=$?; allowed=124 ;;
    "bots update") "$ADAB" "$@" $near --source "Googlebot=$SITE/googlebot.json" || status=$? ;;
    "bots verify") "$ADAB" "$@" --dns 127.0.0.1:9 || status=$? ;;
    *) "$ADAB" "$@" || status=$? ;;
  esac
  [ $status = 0 ] || [ $status = $allowed ] || { echo "status $status from: adab $*" >&2; exit 1; }
}
wayback() {
  local url=$(grep -m 1 text/html crawl/indexes/index.cdxj | sed 's/.*"url": *"\([^"]*\)".*/\1/')
  timeout 60 wayback "$@" --port $PORT >&2 &
  trap "kill $!" EXIT
  curl --silent --show-error --fail --location --globoff --noproxy '*' --retry 30 --retry-delay 1 --retry-connrefused \
    "http://127.0.0.1:$PORT/crawl/id_/$url" | grep '<title>'
}
cargo() { if [ "$1 $2" = "run --" ]; then shift 2; adab "$@"; fi; }
for tool in pip pytest ruff mypy; do eval "$tool() { :; }"; done
export() { :; }
"#;

/// The files that a page's commands take as given, by a word of those commands.
const GIVEN: [(&str, &str); 6] = [
    (
        "recheck archives",
        "for out in a b; do adab crawl $SITE/ --out $out --contact a@example.org; done; mkdir archives; cp [ab]/warc/* archives",
    ),
    ("seeds.txt", "echo $SITE/ > seeds.txt"),
    ("urls.csv", r"printf 'name,url\nhome,%s/\n' $SITE > urls.csv"),
    (
        "pages.parquet",
        "adab crawl $SITE/ --out given --contact a@example.org; adab release given --out made; cp made/data/*.parquet pages.parquet",
    ),
    (
        "news blogs",
        "for out in news blogs; do adab crawl $SITE/ --out $out --contact a@example.org; done",
    ),
    (
        "access.log",
        r#"echo '192.0.2.1 - - [01/May/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "GPTBot/1.3"' > access.log
           printf 'User-agent: *\nDisallow: /a\n' | tee old.txt > robots.txt"#,
    ),
];

fn example_site() -> Site {
    let site = Web::new().site("127.0.0.1");
    site.robots("User-agent: *\nDisallow: /private/\n");
    site.page("/", "<title>Tea</title><p>Green tea is steamed or fired soon after it is picked.</p><a href=/page>more</a>");
    site.page("/page", "<title>More tea</title><p>Black tea is left to darken first.</p>");
    site.on("/googlebot.json", Reply::text(r#"{"prefixes": [{"ipv4Prefix": "66.249.66.0/27"}]}"#));
    site.on("/dump.zip", Reply::of("application/zip", "PK"));
    site.on(
        "/podcast.xml",
        Reply::of(
            "application/rss+xml",
            r#"<rss><channel><item><enclosure url="/dump.zip"/></item></channel></rss>"#,
        ),
    );
    site
}

/// A page's examples as shell commands. The Python package's page has a test of its own.
fn examples_of(page: &Path) -> String {
    let command = |block: &str| match block.split_once('\n').unwrap() {
        ("sh", commands) => commands.to_owned(),
        ("toml", settings) => format!("cat > crawl.toml <<'END'\n{settings}END\n"),
        ("python", program) if !page.ends_with("python.md") => {
            format!("HF_HUB_OFFLINE=1 python3 <<'END'\n{program}END\n")
        }
        _ => String::new(),
    };
    fs::read_to_string(page).unwrap().split("```").skip(1).step_by(2).map(command).collect()
}

fn script_of(page: &Path, site: &Site, name: &str) -> String {
    let blocks = examples_of(page);
    let variable = |name: &str| {
        std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: see .ci/servers"))
    };
    let (origin, frontier) =
        (site.url(""), format!("{}?schema={name}", variable("ADAB_TEST_POSTGRES")));
    let replacements = [
        ("postgres://adab@db.internal/crawls?sslmode=verify-full", &frontier),
        ("postgres://adab@db.internal/crawls", &frontier),
        ("s3://my-bucket/june", &format!("s3://crawls/{name}")),
        ("https://example.org", &origin),
        ("https://app.example", &origin),
        ("\"example.org", &format!("\"{origin}")),
        (" example.org", &format!(" {origin}")),
        (r"'example.org\nexample.net\n'", &origin),
    ];
    let given: Vec<&str> =
        GIVEN.iter().filter(|(word, _)| blocks.contains(word)).map(|(_, making)| *making).collect();
    let blocks =
        replacements.iter().fold(blocks, |blocks, (example, real)| blocks.replace(example, real));
    let storage = format!(
        "AWS_ENDPOINT_URL={} AWS_ACCESS_KEY_ID=adab AWS_SECRET_ACCESS_KEY={}",
        variable("ADAB_TEST_S3"),
        variable("ADAB_TEST_PASSWORD")
    );
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    format!(
        "export {storage}\nSITE={origin} PORT={port}\n{PRELUDE}\n{}\n{blocks}",
        given.join("\n")
    )
}

fn run_examples(page: &Path) {
    let (site, folder) = (example_site(), tempfile::tempdir().unwrap());
    let name = format!("docs_{}", &adab_policy::record_id(&folder.path().to_string_lossy())[..12]);
    let output = Command::new("bash")
        .args(["-c", &script_of(page, &site, &name)])
        .current_dir(&folder)
        .env("ADAB", env!("CARGO_BIN_EXE_adab"))
        .env("HOME", folder.path())
        .env("TMPDIR", folder.path())
        .env_remove("XDG_DATA_HOME")
        .env_remove("ADAB_RANGES")
        .output()
        .unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}:\n{complaints}", page.display());
}

#[test]
#[ignore = "needs Chromium, PostgreSQL, an S3 server, pywb, and Python with datasets and duckdb"]
fn the_commands_in_the_docs_work_as_written() {
    let root = adab_testkit::workspace();
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    // The benchmarks take minutes, and their peers are not installed.
    let is_manual = |page: &std::path::PathBuf| {
        page.extension().is_some_and(|ending| ending == "md") && !page.ends_with("performance.md")
    };
    // Most of their time is spent waiting.
    std::thread::scope(|scope| {
        for page in docs.filter(is_manual).chain([root.join("README.md")]) {
            scope.spawn(move || run_examples(&page));
        }
    });
}
