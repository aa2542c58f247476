//! Opens connections, with TLS where the URL asks for it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Waker};
use std::time::Duration;

use adab_policy::{Step, host_of, origin_of};
use rustls::pki_types::{CertificateDer, ServerName};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use url::Url;

use super::{Failure, TimeLimit};
use crate::tls::{cause_of, read_certificates, tls_config};
use crate::{Error, Options};

pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Sync + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Stream for T {}

/// An open socket and nothing more, so that thousands can wait between requests without holding buffers.
pub(crate) struct Connection {
    pub(super) stream: Box<dyn Stream>,
    pub(super) origin: String,
    pub(crate) address: IpAddr,
    /// Whether it has carried a request before.
    pub(crate) is_reused: bool,
}

impl Connection {
    /// Whether it leads to this URL's origin, and the server has neither closed it nor sent anything unasked.
    pub(crate) fn serves(&mut self, url: &Url) -> bool {
        let mut context = Context::from_waker(Waker::noop());
        self.origin == origin_of(url)
            && Pin::new(&mut self.stream)
                .poll_read(&mut context, &mut ReadBuf::new(&mut [0]))
                .is_pending()
    }
}

pub(crate) struct Connector {
    extra_roots: Vec<CertificateDer<'static>>,
    /// Built on first use, since loading the platform's roots is slow.
    tls: OnceLock<Result<TlsConnector, Failure>>,
    timeout: Duration,
}

impl Connector {
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        let timeout = Duration::from_secs_f64(options.limits.connect_timeout);
        Ok(Self {
            extra_roots: read_certificates(&options.network.ca_file)?,
            tls: OnceLock::new(),
            timeout,
        })
    }

    /// Connects to an address that the gate has vetted.
    pub(crate) async fn connect(
        &self,
        url: &Url,
        server: SocketAddr,
    ) -> Result<Connection, Failure> {
        let mut limit = TimeLimit::of(self.timeout);
        let address = server.ip();
        let socket = open_socket(server, &mut limit).await?;
        let stream: Box<dyn Stream> = if url.scheme() == "https" {
            let secured = limit.run(self.secure(url, socket)).await;
            secured.ok_or_else(|| Failure::at(Step::Tls, "the handshake timed out"))??
        } else {
            Box::new(socket)
        };
        Ok(Connection { stream, origin: origin_of(url).to_owned(), address, is_reused: false })
    }

    /// Whether a server that the gate has connected to before still takes a connection.
    pub(crate) async fn reaches(&self, server: SocketAddr) -> bool {
        open_socket(server, &mut TimeLimit::of(self.timeout)).await.is_ok()
    }

    async fn secure(&self, url: &Url, socket: TcpStream) -> Result<Box<dyn Stream>, Failure> {
        let name = ServerName::try_from(host_of(url).trim_matches(['[', ']']).to_owned())
            .map_err(|error| Failure::of(Step::Tls, &error))?;
        let connector = self.tls.get_or_init(|| {
            let mut config = tls_config(self.extra_roots.clone())
                .map_err(|error| Failure::of(Step::Tls, &error))?;
            config.alpn_protocols = vec![b"http/1.1".to_vec()];
            Ok(Arc::new(config).into())
        });
        match connector.as_ref().map_err(Failure::clone)?.connect(name, socket).await {
            Ok(stream) => Ok(Box::new(stream)),
            Err(error) => Err(match error.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(refusal) => Failure::at(Step::Tls, cause_of(refusal)),
                None => Failure::of(Step::Tls, &error),
            }),
        }
    }
}

async fn open_socket(server: SocketAddr, limit: &mut TimeLimit) -> Result<TcpStream, Failure> {
    let failed = |error| Failure::of(Step::Connect, &error);
    let opened = limit.run(TcpStream::connect(server)).await;
    let socket = opened.ok_or_else(|| Failure::at(Step::Connect, "timed out"))?.map_err(failed)?;
    socket.set_nodelay(true).map_err(failed)?;
    Ok(socket)
}

/// Whether this machine has a route to an address. Connecting a UDP socket finds that out, and sends nothing.
pub(crate) fn has_route(address: IpAddr) -> bool {
    let any: IpAddr =
        if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    UdpSocket::bind((any, 0)).and_then(|socket| socket.connect((address, 80))).is_ok()
}
