//! Finds a host's addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::sync::OnceLock;
use std::time::Duration;

use adab_policy::Step;
use foldhash::HashMap;
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::net::{DnsError, NetError};
use hickory_resolver::proto::op::ResponseCode;
use hickory_resolver::proto::rr::{Name, RecordType};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::Failure;
use crate::NetworkOptions;

/// How much longer IPv6 addresses are awaited once IPv4 ones have come. Some servers never answer for them.
const IPV6_GRACE: Duration = Duration::from_millis(100);

/// A name that every working resolver of the internet knows. It is only looked up, and never contacted.
const LASTING_NAME: &str = "a.root-servers.net";

/// What the DNS server does with a name that it cannot have seen before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answering {
    No,
    Refuses,
    Yes,
}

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

    /// The addresses, not yet vetted. A name that has none is an answer, and no failure.
    pub(crate) async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>, Failure> {
        match self.known(host) {
            Some(addresses) => Ok(addresses),
            None => Box::pin(self.look_up(host)).await,
        }
    }

    /// Whether a DNS server is asked for this host.
    pub(crate) fn looks_up(&self, host: &str) -> bool {
        self.known(host).is_none()
    }

    fn known(&self, host: &str) -> Option<Vec<IpAddr>> {
        if let Ok(literal) = host.trim_matches(['[', ']']).parse() {
            Some(vec![literal])
        } else if let Some(fixed) = self.fixed.get(host) {
            Some(fixed.clone())
        } else if host == "localhost" || host.ends_with(".localhost") {
            Some(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()])
        } else {
            None
        }
    }

    /// Asks for made-up names, which no cache can hold, under a host's top-level domain and under `com`.
    pub(crate) async fn is_answering(&self, host: &str) -> Answering {
        let ask = async |top_level: &str| {
            let made_up = format!("adab-{:016x}.{top_level}", fastrand::u64(..));
            match self.ask_afresh(&made_up).await {
                Some(Ok(_)) => Answering::Yes,
                Some(Err(NetError::Dns(DnsError::ResponseCode(ResponseCode::Refused)))) => {
                    Answering::Refuses
                }
                _ => Answering::No,
            }
        };
        let (own, com) = tokio::join!(ask(host.rsplit('.').next().unwrap_or(host)), ask("com"));
        own.max(com)
    }

    pub(crate) async fn resolves_again(&self, host: &str) -> bool {
        matches!(self.ask_afresh(host).await, Some(Ok(_)))
    }

    /// Whether it gives addresses for a name that had some earlier, or for one that always has.
    pub(crate) async fn knows_any_name(&self, earlier: Option<&str>) -> bool {
        for name in earlier.into_iter().chain([LASTING_NAME]) {
            if matches!(self.ask_afresh(name).await, Some(Ok(found)) if !found.is_empty()) {
                return true;
            }
        }
        false
    }

    /// Drops what was cached of a host, since an outage may have put it there.
    pub(crate) fn forget(&self, host: &str) {
        if let (Some(Ok(resolver)), Some(name)) = (self.resolver.get(), name_of(host)) {
            resolver.clear_lookup_cache(name.clone(), RecordType::A);
            resolver.clear_lookup_cache(name, RecordType::AAAA);
        }
    }

    /// It does not queue behind other look-ups, which may all be waiting for their time-outs.
    async fn ask_afresh(&self, host: &str) -> Option<Result<Vec<IpAddr>, NetError>> {
        let resolver = self.resolver.get_or_init(|| self.resolver()).as_ref().ok()?;
        let name = name_of(host)?;
        resolver.clear_lookup_cache(name.clone(), RecordType::A);
        Some(records(resolver, &name, RecordType::A).await)
    }

    async fn look_up(&self, host: &str) -> Result<Vec<IpAddr>, Failure> {
        let resolver =
            self.resolver.get_or_init(|| self.resolver()).as_ref().map_err(Failure::clone)?;
        let Some(name) = name_of(host) else { return Ok(Vec::new()) };
        let _permit = self.lookups.acquire().await;
        let mut v4 = pin!(records(resolver, &name, RecordType::A));
        let mut v6 = pin!(records(resolver, &name, RecordType::AAAA));
        let (v4, v6) = tokio::select! {
            v6 = &mut v6 => (v4.await, v6),
            v4 = &mut v4 => match &v4 {
                Ok(found) if !found.is_empty() => {
                    (v4, timeout(IPV6_GRACE, v6).await.unwrap_or(Ok(Vec::new())))
                }
                _ => (v4, v6.await),
            },
        };
        let v6 = v6.unwrap_or_default();
        match v4 {
            Err(error) if v6.is_empty() => Err(Failure::of(Step::Dns, &error)),
            v4 => Ok([v4.unwrap_or_default(), v6].concat()),
        }
    }

    fn resolver(&self) -> Result<TokioResolver, Failure> {
        let failed = |error| Failure::of(Step::Dns, &error);
        let builder = match self.server {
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
        builder.build().map_err(failed)
    }
}

/// The labels as they are. Parsing them would refuse an underscore, which DNS and browsers allow.
fn name_of(host: &str) -> Option<Name> {
    let mut name = Name::from_labels(host.split('.').map(str::as_bytes)).ok()?;
    // This keeps the machine's search domains from being tried for a name that doesn't exist.
    name.set_fqdn(host.contains('.'));
    Some(name)
}

async fn records(
    resolver: &TokioResolver,
    name: &Name,
    kind: RecordType,
) -> Result<Vec<IpAddr>, NetError> {
    match resolver.lookup(name.clone(), kind).await {
        Ok(found) => {
            Ok(found.answers().iter().filter_map(|record| record.data.ip_addr()).collect())
        }
        Err(error) if error.is_no_records_found() => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}
