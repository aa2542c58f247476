//! What a TLS client trusts, for sites and for a fleet's database alike.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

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
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, which public pages don't need, and builds in seconds"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier =
        rustls_platform_verifier::Verifier::new_with_extra_roots(extra_roots, provider.clone())?;
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}
