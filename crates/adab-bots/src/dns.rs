//! Forward-confirmed reverse DNS.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::{Name, RData, RecordType};
use tokio::runtime::{Builder, Runtime};

use crate::{Crawler, DnsFinding};

const AT_ONCE: usize = 32;
/// Whoever holds an address can give it any number of names.
const MOST_NAMES: usize = 8;

/// A DNS client. Its calls block, so they are not for async code.
pub struct Resolver {
    resolver: TokioResolver,
    runtime: Runtime,
}

impl Resolver {
    /// Asks this server and no other or, without one, the system's servers.
    pub fn new(server: Option<SocketAddr>) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let mut builder = match server {
            Some(server) => {
                let mut config = NameServerConfig::udp_and_tcp(server.ip());
                config.connections.iter_mut().for_each(|it| it.port = server.port());
                let config = ResolverConfig::from_name_servers(vec![config]);
                TokioResolver::builder_with_config(config, TokioRuntimeProvider::default())
            }
            None => TokioResolver::builder_tokio().map_err(io::Error::other)?,
        };
        let options = builder.options_mut();
        options.use_hosts_file = ResolveHosts::Never;
        options.timeout = Duration::from_secs(3);
        options.attempts = 1;
        Ok(Self { resolver: builder.build().map_err(io::Error::other)?, runtime })
    }

    /// A finding for each claim, in order.
    pub fn check(&self, claims: &[(&Crawler, IpAddr)]) -> Vec<DnsFinding> {
        let findings = stream::iter(claims).map(|&(crawler, address)| async move {
            let finding = self.confirm(crawler, address.to_canonical()).await;
            finding.unwrap_or_else(|error| DnsFinding::Failed(error.to_string()))
        });
        self.runtime.block_on(findings.buffered(AT_ONCE).collect())
    }

    async fn confirm(&self, crawler: &Crawler, address: IpAddr) -> Result<DnsFinding, NetError> {
        let answers = self.ask(address.into(), RecordType::PTR).await?;
        let names = answers.iter().filter_map(|answer| match answer {
            RData::PTR(name) => Some(&name.0),
            _ => None,
        });
        let (own, foreign): (Vec<_>, Vec<_>) = names.partition(|name| is_operators(crawler, name));
        let forward = if address.is_ipv4() { RecordType::A } else { RecordType::AAAA };
        let mut failure = None;
        for &name in own.iter().take(MOST_NAMES) {
            match self.ask(name.clone(), forward).await {
                Ok(answers) if answers.iter().any(|it| it.ip_addr() == Some(address)) => {
                    return Ok(DnsFinding::Confirmed(shown(name)));
                }
                Ok(_) => {}
                Err(error) => failure = Some(error),
            }
        }
        match (failure, own.first(), foreign.first()) {
            (Some(error), ..) => Err(error),
            (None, Some(name), _) => Ok(DnsFinding::Unconfirmed(shown(name))),
            (None, None, Some(name)) => Ok(DnsFinding::Foreign(shown(name))),
            (None, None, None) => Ok(DnsFinding::Nameless),
        }
    }

    /// "There is no such record" is an answer. A refusal, a server failure or silence is not.
    async fn ask(&self, name: Name, kind: RecordType) -> Result<Vec<RData>, NetError> {
        match self.resolver.lookup(name, kind).await {
            Ok(lookup) => Ok(lookup.answers().iter().map(|record| record.data.clone()).collect()),
            Err(error) if error.is_no_records_found() => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }
}

/// Compares whole labels, so `notgooglebot.com` is not in `googlebot.com`.
fn is_operators(crawler: &Crawler, name: &Name) -> bool {
    let mut domains = crawler.dns_suffixes.iter().filter_map(|it| Name::from_ascii(it).ok());
    domains.any(|domain| domain.zone_of(name))
}

fn shown(name: &Name) -> String {
    name.to_ascii().trim_end_matches('.').to_owned()
}
