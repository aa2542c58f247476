//! The DNS server that verification asks.

use std::net::SocketAddr;

use adab_bots::Resolver;
use anyhow::Context;

pub fn resolver(server: Option<SocketAddr>) -> anyhow::Result<Resolver> {
    Resolver::new(server).context("cannot set up DNS (--dns names a server)")
}
