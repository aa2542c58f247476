//! Looking hosts up, against a DNS server on loopback.

use std::net::{Ipv4Addr, UdpSocket};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crate::harness::*;

/// How the server answers a question.
pub enum Says {
    Addresses(Vec<Ipv4Addr>),
    NoSuchName,
    Failure,
    Nothing,
}

pub fn loopback() -> Says {
    Says::Addresses(vec![Ipv4Addr::LOCALHOST])
}

/// Answers the world's look-ups until the result is dropped. `answer` gets the name, and whether IPv4 is asked for.
#[must_use]
pub fn serve(world: &mut World, answer: impl Fn(&str, bool) -> Says + Send + 'static) -> Arc<()> {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
    world.options.network.dns = Some(socket.local_addr().unwrap());
    world.options.network.resolve.clear();
    let alive = Arc::new(());
    let watched: Weak<()> = Arc::downgrade(&alive);
    std::thread::spawn(move || {
        let mut query = [0; 512];
        while watched.strong_count() > 0 {
            let Ok((_, client)) = socket.recv_from(&mut query) else { continue };
            if let Some(reply) = reply_to(&query, &answer) {
                socket.send_to(&reply, client).unwrap();
            }
        }
    });
    alive
}

/// RFC 1035 4.1.
fn reply_to(query: &[u8], answer: impl Fn(&str, bool) -> Says) -> Option<Vec<u8>> {
    let (mut labels, mut at) = (Vec::new(), 12);
    while let length @ 1.. = usize::from(query[at]) {
        labels.push(String::from_utf8_lossy(&query[at + 1..][..length]));
        at += 1 + length;
    }
    let is_ipv4 = query[at + 2] == 1;
    let (code, addresses) = match answer(&labels.join("."), is_ipv4) {
        Says::Addresses(addresses) if is_ipv4 => (0, addresses),
        Says::Addresses(_) => (0, Vec::new()),
        Says::Failure => (2, Vec::new()),
        Says::NoSuchName => (3, Vec::new()),
        Says::Nothing => return None,
    };
    let head = [0x81, 0x80 | code, 0, 1, 0, addresses.len() as u8, 0, 0, 0, 0];
    let mut reply = [&query[..2], &head, &query[12..at + 5]].concat();
    for address in addresses {
        reply.extend([0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4]);
        reply.extend(address.octets());
    }
    Some(reply)
}

#[test]
fn a_name_with_an_underscore_is_looked_up() {
    let mut world = World::new();
    let site = world.site("my_site.a.example");
    site.on("/", plain());
    let _dns = serve(&mut world, |name, _| match name {
        "my_site.a.example" => loopback(),
        _ => Says::NoSuchName,
    });

    assert_eq!(world.crawl(&[site.url("/")]).outcome(&site.url("/")), "stored");
}

#[test]
fn a_server_that_never_answers_for_ipv6_is_not_waited_for() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/", plain());
    let asked = Arc::new(std::sync::Mutex::new(Vec::new()));
    let heard = asked.clone();
    let _dns = serve(&mut world, move |_, is_ipv4| {
        heard.lock().unwrap().push(is_ipv4);
        if is_ipv4 { loopback() } else { Says::Nothing }
    });

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(run.outcome(&site.url("/")), "stored");
    // Waiting would show as the question being repeated.
    let asked = asked.lock().unwrap();
    assert!(asked.iter().filter(|&&is_ipv4| !is_ipv4).count() <= 2, "{asked:?}");
}
