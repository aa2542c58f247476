//! Serves a script, with a thread for each connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use crate::Seen;
use crate::site::Script;

const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) enum Security {
    None,
    #[cfg(feature = "tls")]
    Tls(Arc<rustls::ServerConfig>, String),
}

impl Security {
    pub(crate) fn scheme(&self) -> &'static str {
        if self.certificate().is_some() { "https" } else { "http" }
    }

    pub(crate) fn certificate(&self) -> Option<&str> {
        match self {
            Self::None => None,
            #[cfg(feature = "tls")]
            Self::Tls(_, certificate) => Some(certificate),
        }
    }
}

pub(crate) fn serve(listener: TcpListener, script: Arc<Script>) {
    thread::spawn(move || {
        for stream in
            listener.incoming().take_while(|_| !script.stopped.load(Ordering::Relaxed)).flatten()
        {
            let script = script.clone();
            thread::spawn(move || accept(stream, &script));
        }
    });
}

fn accept(stream: TcpStream, script: &Script) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(IDLE_TIMEOUT))?;
    let socket = stream.try_clone()?;
    match &script.security {
        Security::None => converse(stream, &socket, script),
        #[cfg(feature = "tls")]
        Security::Tls(config, _) => {
            let connection =
                rustls::ServerConnection::new(config.clone()).map_err(io::Error::other)?;
            converse(rustls::StreamOwned::new(connection, stream), &socket, script)
        }
    }
}

fn converse(stream: impl Read + Write, socket: &TcpStream, script: &Script) -> io::Result<()> {
    static CONNECTIONS: AtomicUsize = AtomicUsize::new(0);
    let connection = CONNECTIONS.fetch_add(1, Ordering::Relaxed);
    let (web, mut stream) = (&script.web.0, BufReader::new(stream));
    while let Some(request) = read_request(&mut stream, script, connection)? {
        let index = {
            let mut log = web.log.lock();
            log.push(request.clone());
            log.len() - 1
        };
        let reply = script.reply(&request);
        thread::sleep(reply.after);
        let (head, body) =
            (reply.head(), if request.method == "HEAD" { &[] } else { reply.sent_body() });
        let mut send = |piece: &[u8]| {
            // The time is taken first, so that an answer that the client gave up on never ends after it left.
            let now = (web.clock)();
            check_waiting(socket)?;
            web.log.lock()[index].answered = now;
            stream.get_mut().write_all(piece).and_then(|()| stream.get_mut().flush())
        };
        match reply.drip {
            None => send(&[&head, body].concat())?,
            Some((size, pause)) => {
                send(&head)?;
                for piece in body.chunks(size) {
                    thread::sleep(pause);
                    send(piece)?;
                }
            }
        }
        if reply.closes {
            break;
        }
    }
    Ok(())
}

/// Fails where the client has hung up.
fn check_waiting(socket: &TcpStream) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    let peeked = socket.peek(&mut [0]);
    socket.set_nonblocking(false)?;
    match peeked {
        Ok(0) => Err(io::ErrorKind::ConnectionAborted.into()),
        Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
        _ => Ok(()),
    }
}

fn read_request(
    stream: &mut impl BufRead,
    script: &Script,
    connection: usize,
) -> io::Result<Option<Seen>> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if stream.read_until(b'\n', &mut head)? == 0 || script.stopped.load(Ordering::Relaxed) {
            return Ok(None);
        }
    }
    let arrived = (script.web.0.clock)();
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let pair = |header: &httparse::Header<'_>| {
        (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).into_owned())
    };
    Ok(Some(Seen {
        host: script.host.clone(),
        origin: script.origin.clone(),
        method: request.method.unwrap_or_default().to_owned(),
        path: request.path.unwrap_or_default().to_owned(),
        headers: request.headers.iter().map(pair).collect(),
        connection,
        arrived,
        answered: arrived,
    }))
}
