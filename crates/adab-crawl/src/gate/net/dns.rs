//! Finds a host's addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::OnceLock;

use adab_policy::Step;
use foldhash::HashMap;
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{LookupIpStrategy, NameServerConfig, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use tokio::sync::Semaphore;

use super::Failure;
use crate::NetworkOptions;

pub(crate) struct Dns {
    fixed: HashMap<String, Vec<IpAddr>>,
    server: Option<SocketAddr>,
    /// Built on first use, so that a crawl of literal addresses needs no DNS configuration.
    resolver: OnceLock<Result<TokioResolver, Failure>>,
    /// Each look-up opens sockets.
    lookups: Semaphore,
}

impl Dns {
    pub(crate) fn new(options: &NetworkOptions, lookups: usize) -> Self {
        let mut fixed: HashMap<String, Vec<IpAddr>> = HashMap::default();
        for entry in &options.resolve {
            fixed.entry(entry.host.clone()).or_default().push(entry.address);
        }
        Self {
            fixed,
            server: options.dns,
            resolver: OnceLock::new(),
            lookups: Semaphore::new(lookups),
        }
    }

    /// The addresses in the order to try them. They are not yet vetted.
    pub(crate) async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>, Failure> {
        if let Ok(literal) = host.trim_matches(['[', ']']).parse() {
            Ok(vec![literal])
        } else if let Some(fixed) = self.fixed.get(host) {
            Ok(fixed.clone())
        } else if host == "localhost" || host.ends_with(".localhost") {
            Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()])
        } else {
            Box::pin(self.look_up(host)).await
        }
    }

    async fn look_up(&self, host: &str) -> Result<Vec<IpAddr>, Failure> {
        let resolver =
            self.resolver.get_or_init(|| self.resolver()).as_ref().map_err(Failure::clone)?;
        let _permit = self.lookups.acquire().await;
        // The final dot keeps the machine's search domains from being tried for a name that doesn't exist.
        let name = if host.contains('.') { format!("{host}.") } else { host.to_owned() };
        let found =
            resolver.lookup_ip(name).await.map_err(|error| match error.is_no_records_found() {
                true => Failure::at(Step::Dns, "the name has no address"),
                false => Failure::of(Step::Dns, &error),
            })?;
        // Two of each family, in turn: a route may be missing for either, and each try can cost a time-out.
        let mut addresses: Vec<IpAddr> = found.iter().collect();
        addresses.sort_unstable();
        let (v4, v6) = addresses.split_at(addresses.partition_point(IpAddr::is_ipv4));
        Ok([v4.first(), v6.first(), v4.get(1), v6.get(1)].into_iter().flatten().copied().collect())
    }

    fn resolver(&self) -> Result<TokioResolver, Failure> {
        let failed = |error| Failure::of(Step::Dns, &error);
        let mut builder = match self.server {
            None => TokioResolver::builder_tokio().map_err(failed)?,
            Some(server) => {
                let mut config = NameServerConfig::udp_and_tcp(server.ip());
                config
                    .connections
                    .iter_mut()
                    .for_each(|connection| connection.port = server.port());
                TokioResolver::builder_with_config(
                    ResolverConfig::from_name_servers(vec![config]),
                    TokioRuntimeProvider::default(),
                )
            }
        };
        builder.options_mut().ip_strategy = LookupIpStrategy::Ipv4AndIpv6;
        builder.build().map_err(failed)
    }
}
