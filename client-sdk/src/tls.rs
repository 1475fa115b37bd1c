//! TLS. A certificate must lead to a built-in root, or to one in the system's store, which
//! `SSL_CERT_FILE` replaces. tokio-tungstenite's two root features give the socket the same rule.

use std::io;

use rustls::CertificateError;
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

/// What is wrong with the server's certificate and how to mend it, if that is why a handshake failed.
pub(crate) fn certificate_fault(error: &io::Error) -> Option<String> {
    use CertificateError::*;
    let rustls::Error::InvalidCertificate(fault) = error.get_ref()?.downcast_ref()? else {
        return None;
    };
    Some(match fault {
        UnknownIssuer | BadSignature => "no trusted authority signed it; set SSL_CERT_FILE to the \
            authority's PEM file, or add that to the system's store"
            .into(),
        NotValidForName | NotValidForNameContext { .. } => {
            format!("{fault}; use the host name that it was issued for")
        }
        Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. } => {
            format!("{fault}; check this computer's clock, or have the certificate renewed")
        }
        _ => format!(
            "{fault}; the server needs a version 3 certificate that is not itself an authority's \
             (CA:FALSE), and SSL_CERT_FILE must name its authority if that is a private one"
        ),
    })
}
