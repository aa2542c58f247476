//! Checks a server's certificate against the platform's roots and the operator's `--ca-file`.
//!
//! The web's rules hold for the platform's roots. A staging site often has what `openssl req -x509` makes by
//! default, which calls itself an authority and names its host only in the common name. That is accepted, as curl
//! accepts it, where the operator has chosen to trust it.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::Decode;
use x509_cert::der::oid::db::{rfc4519::COMMON_NAME, rfc5280::ID_CE_SUBJECT_ALT_NAME};
use x509_cert::{Certificate, TbsCertificate};

#[derive(Debug)]
pub(super) struct Verifier {
    platform: rustls_platform_verifier::Verifier,
    provider: Arc<CryptoProvider>,
    operators: Vec<CertificateDer<'static>>,
    operators_roots: RootCertStore,
}

impl Verifier {
    pub(super) fn new(
        operators: Vec<CertificateDer<'static>>,
        provider: Arc<CryptoProvider>,
    ) -> Result<Self, Error> {
        let platform = rustls_platform_verifier::Verifier::new_with_extra_roots(
            operators.clone(),
            provider.clone(),
        )?;
        let mut operators_roots = RootCertStore::empty();
        operators_roots.add_parsable_certificates(operators.iter().cloned());
        Ok(Self { platform, provider, operators, operators_roots })
    }

    /// Whether the certificate is one of the operator's, or was issued by one of them.
    fn is_operators(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> bool {
        let is_issued = |parsed: ParsedCertificate<'_>| {
            let algorithms = self.provider.signature_verification_algorithms.all;
            let roots = &self.operators_roots;
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                roots,
                intermediates,
                now,
                algorithms,
            )
            .is_ok()
        };
        self.operators.contains(certificate)
            || ParsedCertificate::try_from(certificate).is_ok_and(is_issued)
    }
}

fn check_dates_and_name(
    certificate: &CertificateDer<'_>,
    name: &ServerName<'_>,
    now: UnixTime,
) -> Result<(), Error> {
    let fields = fields_of(certificate).ok_or(CertificateError::BadEncoding)?;
    if now.as_secs() < fields.validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now.as_secs() > fields.validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    if fields.extensions.iter().flatten().any(|it| it.extn_id == ID_CE_SUBJECT_ALT_NAME) {
        return verify_server_name(&ParsedCertificate::try_from(certificate)?, name);
    }
    let mut attributes = fields.subject.0.iter().flat_map(|names| names.0.iter());
    let is_named = attributes.any(|it| {
        it.oid == COMMON_NAME && it.value.value().eq_ignore_ascii_case(name.to_str().as_bytes())
    });
    if is_named { Ok(()) } else { Err(CertificateError::NotValidForName.into()) }
}

fn fields_of(certificate: &CertificateDer<'_>) -> Option<TbsCertificate> {
    Some(Certificate::from_der(certificate).ok()?.tbs_certificate)
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.platform.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            Err(_) if self.is_operators(certificate, intermediates, now) => {
                check_dates_and_name(certificate, name, now)?;
                Ok(ServerCertVerified::assertion())
            }
            // A self-signed certificate is refused for calling itself an authority, which hides the real cause.
            Err(Error::InvalidCertificate(CertificateError::Other(_)))
                if fields_of(certificate).is_some_and(|it| it.issuer == it.subject) =>
            {
                Err(CertificateError::UnknownIssuer.into())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.platform.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.platform.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.platform.supported_verify_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, KeyPair, date_time_ymd};

    use super::*;
    use crate::tls::provider;

    /// As `openssl req -x509 -subj /CN=staging.example` makes it.
    fn openssl_default(last_year: i32) -> CertificateDer<'static> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "staging.example");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.not_after = date_time_ymd(last_year, 1, 1);
        params.self_signed(&KeyPair::generate().unwrap()).unwrap().der().clone()
    }

    #[test]
    fn a_default_openssl_certificate_is_trusted_only_as_given_for_its_name_and_in_its_time() {
        let [trusted, expired, other] = [3000, 2001, 3000].map(openssl_default);
        let verifier = Verifier::new(vec![trusted.clone(), expired.clone()], provider()).unwrap();
        let refusal = |certificate, name: &'static str| {
            let name = name.try_into().unwrap();
            verifier.verify_server_cert(certificate, &[], &name, &[], UnixTime::now()).err()
        };

        assert_eq!(refusal(&trusted, "staging.example"), None);
        assert_eq!(refusal(&trusted, "b.example"), Some(CertificateError::NotValidForName.into()));
        assert_eq!(refusal(&expired, "staging.example"), Some(CertificateError::Expired.into()));
        assert_eq!(
            refusal(&other, "staging.example"),
            Some(CertificateError::UnknownIssuer.into())
        );
    }
}
