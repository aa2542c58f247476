//! The `--frontier` URL, which may hold a password and so is never shown.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use postgres::config::SslMode;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};

use crate::gate::{read_certificates, tls_config};
use crate::{Error, NetworkOptions};

/// The parameters that are read here. The driver reads the others.
const OWN: [&str; 3] = ["schema", "sslmode", "sslrootcert"];

/// A PostgreSQL URL as libpq takes it. `schema=NAME` keeps several crawls apart in one database.
#[derive(Clone)]
pub struct Database(String);

impl FromStr for Database {
    type Err = std::convert::Infallible;

    /// Any text is taken, and checked on connecting: an argument parser would repeat a bad one, password and all.
    fn from_str(url: &str) -> Result<Self, Self::Err> {
        Ok(Self(url.to_owned()))
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Database")
    }
}

impl Database {
    fn parts(&self) -> (&str, impl Iterator<Item = &str>) {
        let (base, query) = self.0.split_once('?').unwrap_or((&self.0, ""));
        (base, query.split('&').filter(|pair| !pair.is_empty()))
    }

    fn parameter(&self, name: &str) -> Option<String> {
        let value = self.parts().1.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
        Some(percent_encoding::percent_decode_str(value).decode_utf8_lossy().into_owned())
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let schema = self.schema();
        let is_word = schema.starts_with(|c: char| c.is_ascii_lowercase())
            && schema.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        let modes = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
        if !["postgres://", "postgresql://"].iter().any(|scheme| self.0.starts_with(scheme)) {
            Err(Error::input("--frontier takes a URL such as postgres://user@host/database"))
        } else if !is_word || schema.len() > 63 {
            Err(Error::input(
                "--frontier: a schema's name is lower-case letters, digits and underscores",
            ))
        } else if self.parameter("sslmode").is_some_and(|mode| !modes.contains(&&*mode)) {
            Err(Error::Input(format!("--frontier: sslmode is one of {}", modes.join(", "))))
        } else {
            Ok(())
        }
    }

    pub(super) fn schema(&self) -> String {
        self.parameter("schema").unwrap_or_else(|| "adab".to_owned())
    }

    pub(super) fn libpq_url(&self) -> String {
        let (base, pairs) = self.parts();
        let others: Vec<&str> = pairs
            .filter(|pair| !OWN.contains(&pair.split('=').next().unwrap_or_default()))
            .collect();
        if others.is_empty() { base.to_owned() } else { format!("{base}?{}", others.join("&")) }
    }

    pub(super) fn ssl_mode(&self) -> SslMode {
        match self.parameter("sslmode").as_deref() {
            Some("disable") => SslMode::Disable,
            None | Some("allow" | "prefer") if self.parameter("sslrootcert").is_none() => {
                SslMode::Prefer
            }
            _ => SslMode::Require,
        }
    }

    /// As in libpq, the server's certificate is checked under `verify-ca`, `verify-full` or `sslrootcert`.
    /// Here that always includes its name.
    pub(super) fn tls(&self, network: &NetworkOptions) -> Result<ClientConfig, Error> {
        let root = self.parameter("sslrootcert");
        let verifies = root.is_some()
            || self.parameter("sslmode").is_some_and(|mode| mode.starts_with("verify"));
        let files: Vec<PathBuf> = root
            .filter(|root| root != "system")
            .map(PathBuf::from)
            .into_iter()
            .chain(network.ca_file.iter().cloned())
            .collect();
        let mut config = tls_config(read_certificates(&files)?).map_err(Error::state)?;
        if !verifies {
            let algorithms = config.crypto_provider().signature_verification_algorithms;
            config.dangerous().set_certificate_verifier(Arc::new(AnyCertificate(algorithms)));
        }
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(config)
    }
}

/// What `sslmode=prefer` and `require` mean: encryption, with no proof of who is at the other end.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
