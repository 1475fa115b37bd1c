//! The commands that call a server, through a proxy that ends TLS.

use std::{fs, net::SocketAddr, sync::Arc};

use rcgen::CertifiedKey;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{TlsAcceptor, rustls};

use crate::harness::{ADMIN_TOKEN, Server, tenhertz};

/// Passes connections on to `server`, as `localhost`. Returns its port and its certificate.
async fn start_proxy(server: SocketAddr) -> (u16, String) {
    let CertifiedKey { cert, signing_key } =
        rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    #[allow(deprecated, reason = "it is the provider that the product uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider);
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![cert.der().clone()], signing_key.into()).unwrap();
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let handshake = acceptor.accept(client);
            tokio::spawn(async move {
                let (mut client, mut server) =
                    (handshake.await?, TcpStream::connect(server).await?);
                tokio::io::copy_bidirectional(&mut client, &mut server).await
            });
        }
    });
    (port, cert.pem())
}

#[test]
fn https_and_wss_work_once_the_certificate_is_trusted() {
    let server = Server::start(&["--pace", "lockstep", "--round", "1s"]);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let (port, certificate) = runtime.block_on(start_proxy(server.address));
    let trusted = server.folder().join("trusted.pem");
    fs::write(&trusted, certificate).unwrap();

    // A rogue bot opens the socket, and also fetches the map.
    for words in
        [["admin", "list", "--admin-token", ADMIN_TOKEN], ["bot", "simple", "--matches", "1"]]
    {
        let mut command = tenhertz();
        command.args(words).args(["--url", &format!("https://localhost:{port}")]);
        let refused = command.output().unwrap();
        let said = String::from_utf8_lossy(&refused.stderr);
        assert!(!refused.status.success() && said.contains("set SSL_CERT_FILE"), "{said}");
        assert!(!said.contains("cannot reach"), "{said}");
        let output = command.env("SSL_CERT_FILE", &trusted).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
