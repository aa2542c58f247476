//! The DNS server that verification asks.

use std::net::{IpAddr, SocketAddr};

use adab_bots::Resolver;
use anyhow::Context;

/// Reads `--dns`.
pub fn server(text: &str) -> Result<SocketAddr, &'static str> {
    let server = text.parse().or_else(|_| text.parse().map(|address: IpAddr| (address, 53).into()));
    server.or(Err("expected an address, with a port unless it is 53"))
}

pub fn resolver(server: Option<SocketAddr>) -> anyhow::Result<Resolver> {
    Resolver::new(server).context("cannot set up DNS (--dns names a server)")
}
