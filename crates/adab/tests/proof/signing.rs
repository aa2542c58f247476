//! Signed requests, logs and releases, through the binary.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use adab_folder::{Chain, Folder, Line};
use adab_testweb::{Reply, Site, Web};
use serde_json::{Value, json};

use crate::Desk;

const SIGNED: &str = "--signing-key key.pem --key-directory https://bot.example";
const DIRECTORY: &str = "site/.well-known/http-message-signatures-directory";

fn publish(desk: &Desk, key: &str, out: &str) -> String {
    desk.run(&format!("key {key}"), 0);
    let options = SIGNED.replace("key.pem", key);
    desk.run(&format!("policy --out {out} --contact a@example.org {options}"), 0)
}

fn crawl(site: &Site, options: &str) -> String {
    format!("crawl {} --out crawl --contact a@example.org --delay 0 {options}", site.url("/"))
        .trim()
        .into()
}

/// A desk with a key, its directory in `site`, and a signed crawl that makes every kind of request.
fn signed_crawl(options: &str) -> (Desk, Site) {
    let (desk, site) = (Desk::new(), Web::new().site("127.0.0.1"));
    site.robots("Sitemap: /map.txt\n")
        .on("/map.txt", Reply::text(site.url("/b")))
        .page("/", "<title>Home</title><p>Some words, and <a href=/old>a link</a>.")
        .on("/old", Reply::redirect("/a"))
        .page("/a", "<p>The first page.")
        .page("/b", "<p>The second page.");
    publish(&desk, "key.pem", "site");
    desk.run(&crawl(&site, &format!("{SIGNED} {options}")), 0);
    (desk, site)
}

/// Edits the log and links its lines anew, as whoever holds the folder can.
fn rewrite_log(desk: &Desk, edit: impl FnOnce(&mut Vec<Line>)) {
    let folder = Folder::at(desk.0.path().join("crawl"));
    let mut lines: Vec<Line> = folder.log().unwrap().map(Result::unwrap).collect();
    edit(&mut lines);
    let (mut chain, mut text) = (Chain::default(), Vec::new());
    lines.iter().for_each(|line| chain.write(line, &mut text));
    fs::write(folder.log_path(), text).unwrap();
}

#[test]
fn i8_a_key_is_its_owners_alone_and_is_never_overwritten() {
    let desk = Desk::new();
    desk.run("key key.pem", 0);
    let key = desk.read("key.pem");
    assert!(key.starts_with("-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEI"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = fs::metadata(desk.0.path().join("key.pem")).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
    assert!(desk.run("key key.pem", 2).contains("never overwritten"));
    assert_eq!(desk.read("key.pem"), key);

    let policy = "policy --out site --contact a@example.org";
    desk.write("key.pem", &format!("\u{feff}{}", key.replace('\n', "\r\n")));
    desk.run(&format!("{policy} {SIGNED}"), 0);
    assert!(desk.run(&format!("{policy} --signing-key key.pem"), 2).contains("go together"));
    assert!(desk.run(&format!("{policy} {SIGNED}/keys"), 2).contains("https origin"));
    desk.write("key.pem", &key.replace("MC4C", "XC4C"));
    assert!(desk.run(&format!("{policy} {SIGNED}"), 2).contains("not an unencrypted Ed25519"));
}

#[test]
fn i8_every_request_is_signed_and_the_key_is_in_no_output() {
    let (desk, site) = signed_crawl("");
    let requests = site.requests();
    assert_eq!(requests.len(), 7);
    for request in &requests {
        assert_eq!(request.header("signature-agent"), Some("\"https://bot.example\""));
        assert!(request.header("signature-input").unwrap().ends_with("tag=\"web-bot-auth\""));
        assert!(request.header("signature").is_some());
    }
    desk.run(&format!("release crawl --out release {SIGNED}"), 0);
    let pem = desk.read("key.pem");
    let secret = &pem.lines().nth(1).unwrap().as_bytes()[24..];
    let mut folders = ["crawl", "release", "site"].map(|name| desk.0.path().join(name)).to_vec();
    while let Some(path) = folders.pop() {
        match fs::read(&path) {
            Ok(bytes) => assert!(!bytes.windows(secret.len()).any(|it| it == secret), "{path:?}"),
            Err(_) => folders.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path())),
        }
    }
}

#[test]
fn i8_the_newer_form_of_signature_agent_is_an_option() {
    let (_desk, site) = signed_crawl("--signature-agent dictionary");
    let request = &site.requests()[0];
    assert_eq!(request.header("signature-agent"), Some("sig1=\"https://bot.example\""));
    assert!(
        request.header("signature-input").unwrap().contains("\"signature-agent\";key=\"sig1\"")
    );
}

/// The library does not know the dictionary form yet, for which the draft's own vector stands in.
#[test]
#[ignore = "needs Node.js with the package web-bot-auth"]
fn i8_cloudflares_library_accepts_a_crawls_requests() {
    let (desk, site) = signed_crawl("");
    let requests = site.requests();
    let message =
        |request: &adab_testweb::Seen, url: String| json!({"url": url, "headers": request.headers});
    let mut messages: Vec<Value> =
        requests.iter().map(|it| message(it, site.url(&it.path))).collect();
    // A signature is good for its own host alone.
    messages.push(message(&requests[0], "https://other.example/".into()));
    let directory: Value = serde_json::from_str(&desk.read(DIRECTORY)).unwrap();
    desk.write(
        "messages.json",
        &json!({"key": directory["keys"][0], "messages": messages}).to_string(),
    );

    let script = adab_testkit::workspace().join("crates/adab/tests/proof/web_bot_auth.cjs");
    let output = Command::new("node")
        .arg(script)
        .arg("messages.json")
        .current_dir(&desk.0)
        .output()
        .unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        requests.len().to_string(),
        "{complaints}"
    );
}

#[test]
#[ignore = "needs nginx and curl"]
fn nginx_serves_the_key_directory_by_the_lines_that_policy_writes() {
    let desk = Desk::new();
    publish(&desk, "key.pem", "site");
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let root = desk.0.path().display();
    desk.write(
        "nginx.conf",
        &format!(
            "daemon off; master_process off; pid {root}/pid; events {{}} http {{ access_log off; gzip on; gzip_types *;
             server {{ listen {address}; root {root}/site; include {root}/site/key-directory.nginx.conf; }} }}"
        ),
    );
    let arguments = ["-e", "stderr", "-p", &root.to_string(), "-c", "nginx.conf"];
    let mut nginx = Command::new("nginx").args(arguments).spawn().unwrap();
    while TcpStream::connect(address).is_err() {
        assert!(nginx.try_wait().unwrap().is_none(), "nginx has ended");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let url = format!("http://{address}/{}", DIRECTORY.strip_prefix("site/").unwrap());
    let curl = Command::new("curl")
        .args(["-si", "--compressed", "--noproxy", "*", "-m", "60", &url])
        .output();
    nginx.kill().unwrap();
    nginx.wait().unwrap();

    let response = String::from_utf8(curl.unwrap().stdout).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    assert_eq!(body, desk.read(DIRECTORY));
    assert!(
        head.contains("Content-Type: application/http-message-signatures-directory+json"),
        "{head}"
    );
    assert!(!head.contains("gzip"), "{head}");
    let signer = adab_signing::SigningKey::read(&desk.0.path().join("key.pem")).unwrap();
    let signer = adab_signing::Signer::new(signer, "bot.example").unwrap();
    let time = |name: &str| {
        let seconds = head.split_once(&format!(";{name}=")).unwrap().1.split(';').next().unwrap();
        jiff::Timestamp::from_second(seconds.parse().unwrap()).unwrap()
    };
    let served = adab_signing::KeyDirectory::read(&desk.0.path().join(DIRECTORY)).unwrap();
    for (name, value) in signer.sign_directory(&served, time("created"), time("expires")) {
        assert!(head.contains(&format!("{name}: {value}")), "{head}");
    }
}

#[test]
fn i9_a_signed_folder_is_not_resumed_or_released_unsigned_by_accident() {
    let (desk, site) = signed_crawl("--max-pages 1");
    desk.run(&crawl(&site, "--max-pages 1"), 0);
    assert!(site.requests().iter().all(|request| request.header("signature").is_some()));
    desk.run("release crawl --out release", 0);
    desk.run("verify release --key site", 0);

    fs::rename(desk.0.path().join("key.pem"), desk.0.path().join("moved.pem")).unwrap();
    assert!(desk.run(&crawl(&site, ""), 2).contains("key.pem"));
    assert!(desk.run("release crawl --out release", 2).contains("--unsigned"));
    desk.run("verify crawl --key site", 0);

    desk.run(&crawl(&site, "--unsigned"), 0);
    assert!(site.requests().last().unwrap().header("signature").is_none());
    assert!(desk.run("verify crawl --key site", 1).contains("no checkpoint covers"));
    desk.run("release crawl --out release --unsigned", 0);
    assert!(desk.run("verify release --key site", 1).contains("it is not signed"));
}

#[test]
fn i9_verify_exits_1_on_another_key_or_a_rewritten_log() {
    let (desk, site) = signed_crawl("");
    let id = desk.json("verify crawl --key site")["signed_by"][0].clone();
    assert!(desk.read(DIRECTORY).contains(id.as_str().unwrap()));
    publish(&desk, "other.pem", "other");
    assert!(desk.run("verify crawl --key other", 1).contains("no key of the directory"));
    assert!(desk.run("verify crawl --key key.pem", 2).contains("not a key directory"));

    desk.run(&format!("takedown crawl {}", site.url("/")), 0);
    desk.run(&format!("verify crawl --key {DIRECTORY}"), 0);

    rewrite_log(&desk, |lines| lines.last_mut().unwrap().rule = adab_policy::Rule::Excluded);
    assert!(desk.run("verify crawl --key site", 1).contains("no checkpoint covers"));
    rewrite_log(&desk, |lines| lines[0].detail = Some("edited ".repeat(50)));
    assert!(desk.run("verify crawl --key site", 1).contains("does not lead through"));
    assert!(
        desk.run("release crawl --out release", 2).contains("was changed after it was written")
    );
    fs::remove_dir_all(desk.0.path().join("crawl/checkpoints")).unwrap();
    assert!(desk.run("verify crawl --key site", 1).contains("it is not signed"));
}

#[test]
fn i9_an_older_key_stays_in_the_directory_until_it_is_retired() {
    let (desk, site) = signed_crawl("--max-pages 1");
    let old = desk.json("verify crawl --key site")["signed_by"][0].as_str().unwrap().to_owned();
    publish(&desk, "new.pem", "site");
    let renewed = SIGNED.replace("key.pem", "new.pem");
    desk.run(&crawl(&site, &renewed), 0);
    assert_eq!(desk.json("verify crawl --key site")["signed_by"].as_array().unwrap().len(), 2);

    desk.run(&format!("policy --out site --contact a@example.org {renewed} --retire-key {old}"), 0);
    assert!(!desk.read(DIRECTORY).contains(&old));
}

#[test]
fn i9_a_release_is_checked_by_itself() {
    let (desk, _site) = signed_crawl("");
    desk.run(&format!("release crawl --out release --as jsonl {SIGNED}"), 0);
    let link = desk.json("verify release --key site")["links"][0].as_str().unwrap().to_owned();
    desk.run(&format!("verify crawl --link {link}"), 0);
    publish(&desk, "other.pem", "other");
    assert!(desk.run("verify release --key other", 1).contains("no key of the directory"));

    desk.write("release/data/more.jsonl", "{}");
    desk.write("release/transparency.json", "{}");
    let said = desk.run("verify release", 1);
    assert!(
        said.contains("more.jsonl is not part") && said.contains("transparency.json does not have"),
        "{said}"
    );
    desk.write(
        "release/manifest.json",
        &desk.read("release/manifest.json").replace("web-crawl", "other"),
    );
    assert!(desk.run("verify release --key site", 1).contains("changed after it was signed"));
}
