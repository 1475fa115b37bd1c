//! TLS. A certificate must lead to a built-in root, or to one in the system's store, which
//! `SSL_CERT_FILE` replaces. tokio-tungstenite's two root features give the socket the same rule.

use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// ureq needs a provider, and rustls panics if it has to choose one. An earlier choice stands.
pub(crate) fn install_provider() {
    #[allow(deprecated, reason = "the other provider is a second C library to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub(crate) fn for_http() -> TlsConfig {
    install_provider();
    let system = rustls_native_certs::load_native_certs().certs;
    let roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().chain(&system);
    let roots = RootCerts::from(roots.map(|der| Certificate::from_der(der).to_owned()));
    TlsConfig::builder().root_certs(roots).build()
}
