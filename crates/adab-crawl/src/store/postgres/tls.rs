//! How a connection to PostgreSQL is encrypted, as libpq's `sslmode`, `sslrootcert`, `sslcert` and `sslkey` say.

use std::path::PathBuf;
use std::sync::Arc;

use postgres::config::SslMode;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};

use crate::tls::{read_certificates, tls_config};
use crate::{Database, Error, NetworkOptions};

pub(super) fn ssl_mode(database: &Database) -> SslMode {
    match database.parameter("sslmode").as_deref() {
        Some("disable") => SslMode::Disable,
        None | Some("allow" | "prefer") if database.parameter("sslrootcert").is_none() => {
            SslMode::Prefer
        }
        _ => SslMode::Require,
    }
}

/// As in libpq, the server's certificate is checked under `verify-ca`, `verify-full` or `sslrootcert`.
/// Here that always includes its name.
pub(super) fn config(database: &Database, network: &NetworkOptions) -> Result<ClientConfig, Error> {
    let root = database.parameter("sslrootcert");
    let verifies = root.is_some()
        || database.parameter("sslmode").is_some_and(|mode| mode.starts_with("verify"));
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
    if let Some(identity) = identity(database, &config)? {
        config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
    }
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(config)
}

/// The certificate and key with which this worker proves who it is to the server.
fn identity(database: &Database, config: &ClientConfig) -> Result<Option<CertifiedKey>, Error> {
    let (chain, key_file) = match (database.parameter("sslcert"), database.parameter("sslkey")) {
        (None, None) => return Ok(None),
        (Some(chain), Some(key_file)) => (read_certificates(&[chain.into()])?, key_file),
        _ => return Err(Error::input("--frontier: sslcert and sslkey go together")),
    };
    let key = PrivateKeyDer::from_pem_file(&key_file).map_err(|cause| {
        Error::Input(format!("{key_file}: expected a PEM key without a passphrase ({cause})"))
    })?;
    let identity = CertifiedKey::from_der(chain, key, config.crypto_provider());
    identity.map(Some).map_err(|cause| {
        Error::Input(format!("{key_file} cannot be used with the sslcert file: {cause}"))
    })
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
