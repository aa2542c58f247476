use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::{Desk, request};

/// A DNS server with no upstream: it refuses whatever is outside its own zones.
struct Dnsmasq {
    process: Child,
    address: SocketAddr,
}

impl Dnsmasq {
    fn start() -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let process = Command::new("dnsmasq")
            .args([
                "--no-daemon",
                "--conf-file=/dev/null",
                "--no-resolv",
                "--no-hosts",
                "--log-facility=/dev/null",
            ])
            .args([
                "--bind-interfaces",
                "--listen-address=127.0.0.1",
                &format!("--port={}", address.port()),
            ])
            .args(["--local=/2.0.192.in-addr.arpa/", "--local=/googlebot.com/"])
            .arg("--host-record=crawl-1.GoogleBot.com,192.0.2.1,2001:db8::1")
            .arg("--host-record=notgooglebot.com,192.0.2.2")
            .arg("--host-record=googlebot.com.example,192.0.2.3")
            .arg("--ptr-record=4.2.0.192.in-addr.arpa,crawl-1.googlebot.com")
            .arg("--ptr-record=5.2.0.192.in-addr.arpa,missing.googlebot.com")
            .arg("--ptr-record=7.2.0.192.in-addr.arpa,a.search.msn.com")
            .spawn()
            .expect("dnsmasq is on PATH");
        let server = Self { process, address };
        let listening = (0..200).any(|_| {
            sleep(Duration::from_millis(25));
            TcpStream::connect(address).is_ok()
        });
        assert!(listening, "dnsmasq did not start");
        server
    }
}

impl Drop for Dnsmasq {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
#[ignore = "needs dnsmasq"]
fn a_name_must_be_in_the_operators_domain_and_lead_back() {
    let server = Dnsmasq::start();
    for (address, agent, verdict, reason) in [
        ("192.0.2.1", "Googlebot", "verified", "which leads back"),
        ("2001:db8::1", "Googlebot", "verified", "which leads back"),
        ("192.0.2.1", "Bingbot", "spoofed", "not in search.msn.com"),
        ("192.0.2.2", "Googlebot", "spoofed", "notgooglebot.com, which is not in"),
        ("192.0.2.3", "Googlebot", "spoofed", "googlebot.com.example, which is not in"),
        ("192.0.2.4", "Googlebot", "spoofed", "does not lead back"),
        ("192.0.2.5", "Googlebot", "spoofed", "does not lead back"),
        ("192.0.2.6", "Googlebot", "spoofed", "has no name"),
        // The server refuses the forward look-up, and then the reverse one.
        ("192.0.2.7", "Bingbot", "unknown", "DNS gave no answer"),
        ("198.51.100.1", "Googlebot", "unknown", "DNS gave no answer"),
    ] {
        let command =
            format!("bots verify {address} --agent {agent} --dns {} --format json", server.address);
        let answer = Desk::new().run(&command).json();
        assert!(
            answer["verdict"] == verdict && answer["reason"].as_str().unwrap().contains(reason),
            "{answer}"
        );
    }
}

#[test]
#[ignore = "needs dnsmasq"]
fn logs_are_verified_by_dns_when_that_is_asked_for() {
    let server = Dnsmasq::start();
    let log = ["192.0.2.1", "192.0.2.1", "192.0.2.2", "198.51.100.1"]
        .map(|it| request(it, 1, "/", "Googlebot/2.1"));
    let desk = Desk::new().with("a.log", &log.concat());
    let identity = |options: &str| {
        desk.run(&format!("logs a.log --format json{options}")).json()["crawlers"][0]["identity"]
            .clone()
    };
    assert_eq!(
        identity(&format!(" --dns {}", server.address)),
        json!({"verified": 2, "spoofed": 1, "unknown": 1})
    );
    assert_eq!(identity(""), json!({"verified": 0, "spoofed": 0, "unknown": 4}));
}

#[test]
#[ignore = "needs six seconds for DNS to time out"]
fn a_silent_server_leaves_the_answer_unknown() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    let outcome =
        Desk::new().run(&format!("bots verify 192.0.2.1 --agent Googlebot --dns {address}"));
    assert!(outcome.out.starts_with("unknown Googlebot: DNS gave no answer"), "{}", outcome.out);
}
