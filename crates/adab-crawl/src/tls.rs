//! What a TLS client trusts, for sites and for a fleet's database alike.

mod verifier;

use std::path::PathBuf;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{AlertDescription, CertificateError, ClientConfig};

use self::verifier::Verifier;
use crate::Error;

/// The certificates in PEM files.
pub(crate) fn read_certificates(files: &[PathBuf]) -> Result<Vec<CertificateDer<'static>>, Error> {
    let mut all = Vec::new();
    for path in files {
        let refuse =
            |cause: &dyn std::fmt::Display| Error::Input(format!("{}: {cause}", path.display()));
        let certificates: Vec<_> = CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect)
            .map_err(|error| refuse(&error))?;
        if certificates.is_empty() {
            return Err(refuse(&"it holds no PEM certificate"));
        }
        all.extend(certificates);
    }
    Ok(all)
}

/// A client that trusts the platform's roots, and these.
pub(crate) fn tls_config(
    extra_roots: Vec<CertificateDer<'static>>,
) -> Result<ClientConfig, rustls::Error> {
    let provider = provider();
    let verifier = Verifier::new(extra_roots, provider.clone())?;
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, which public pages don't need, and builds in seconds"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Why a handshake failed, in words that say who can mend it.
pub(crate) fn cause_of(error: &rustls::Error) -> String {
    use CertificateError::*;
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};
    let cause = match error {
        InvalidCertificate(UnknownIssuer | BadSignature) => {
            "the certificate is self-signed or private, or its intermediate certificate is not sent"
        }
        InvalidCertificate(Expired | ExpiredContext { .. }) => "the certificate has expired",
        InvalidCertificate(NotValidYet | NotValidYetContext { .. }) => {
            "the certificate is not valid yet, or this machine's clock is behind"
        }
        InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
            "the certificate is for another host name"
        }
        InvalidMessage(_) => "the server does not speak TLS on this port",
        AlertReceived(AlertDescription::UnrecognisedName) => {
            "the server has no certificate for this host name"
        }
        PeerIncompatible(_) | AlertReceived(AlertDescription::ProtocolVersion) => {
            "the server offers only versions or ciphers that are no longer safe"
        }
        AlertReceived(AlertDescription::HandshakeFailure) => {
            "the server refused the handshake: it has no safe cipher, or no certificate for this name"
        }
        other => return other.to_string(),
    };
    cause.to_owned()
}
