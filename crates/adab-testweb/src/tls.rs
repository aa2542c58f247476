//! Certificates for test sites.

use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

use crate::server::Security;

pub(crate) fn self_signed(host: &str) -> Security {
    let made = rcgen::generate_simple_self_signed([host.trim_matches(['[', ']']).to_owned()])
        .expect("a host can be certified");
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[expect(deprecated, reason = "it takes the one provider that is compiled in")]
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into());
    Security::Tls(Arc::new(config.expect("the key fits its certificate")), made.cert.pem())
}
