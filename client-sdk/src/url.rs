//! A server's address, however it was written, and the two ways of reaching it.

use std::{fmt, str::FromStr, time::Duration};

use tenhertz_shared::wire::ErrorCode;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{
        self,
        http::{StatusCode, Uri},
        protocol::WebSocketConfig,
    },
};
use ureq::{config::ConfigBuilder, typestate::AgentScope};

use crate::{Error, tls};

/// A WebSocket to a server, with or without TLS.
pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

const CLIENT_PATH: &str = "/api/client";
const TIMEOUT: Duration = Duration::from_secs(30);
/// Many times the JSON of the largest map that a server loads.
const MAP_BYTES_MAX: u64 = 64 << 20;
/// tungstenite zeroes its whole buffer before each read, and the default is 128 KiB.
const READ_BUFFER_BYTES: usize = 4096;

/// Where a server is.
///
/// ```
/// let url: tenhertz_sdk::ServerUrl = "https://example.org/arena/".parse()?;
/// assert_eq!(url.socket(), "wss://example.org/arena/api/client");
/// assert_eq!(url.http("/api/rooms"), "https://example.org/arena/api/rooms");
/// # Ok::<(), tenhertz_sdk::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerUrl {
    tls: bool,
    /// Host, port and sub-path, without a slash at the end.
    root: String,
}

impl ServerUrl {
    /// Where `tenhertz serve` listens unless told otherwise.
    pub const DEFAULT: &str = "http://127.0.0.1:29080";

    /// The URL of the players' WebSocket.
    pub fn socket(&self) -> String {
        format!("{}://{}{CLIENT_PATH}", if self.tls { "wss" } else { "ws" }, self.root)
    }

    /// The HTTP URL of one of the server's paths, such as the value of `setup.map`.
    pub fn http(&self, path: &str) -> String {
        format!("{self}/{}", path.trim_start_matches('/'))
    }

    /// Opens the players' WebSocket. Nothing is sent on it.
    pub async fn connect(&self) -> Result<Socket, Error> {
        if self.tls {
            tls::install_provider();
        }
        let url = self.socket();
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
        let no_delay = true;
        let dial = connect_async_with_config(&url, Some(config), no_delay);
        match tokio::time::timeout(TIMEOUT, dial).await {
            Ok(Ok((socket, _))) => Ok(socket),
            Ok(Err(error)) => Err(explain(url, error)),
            Err(_) => Err(Error::Unreachable { url, cause: format!("no answer in {TIMEOUT:?}") }),
        }
    }

    /// The settings of an HTTP client for this server. It is for the `tenhertz` command, and may
    /// change in any release.
    #[doc(hidden)]
    pub fn http_config(&self) -> ConfigBuilder<AgentScope> {
        // The socket goes through no proxy, so neither does this.
        let config = ureq::Agent::config_builder().proxy(None);
        if self.tls { config.tls_config(tls::for_http()) } else { config }
    }

    /// Explains an HTTP request's failure, if the server's certificate caused it. It is for the
    /// `tenhertz` command, and may change in any release.
    #[doc(hidden)]
    pub fn certificate_error(&self, error: &ureq::Error) -> Option<Error> {
        let ureq::Error::Io(error) = error else { return None };
        tls::certificate_fault(error)
            .map(|cause| Error::Certificate { url: self.to_string(), cause })
    }

    /// Fetches one of the server's documents, blocking until it has come. It is for the `tenhertz`
    /// command, and may change in any release.
    #[doc(hidden)]
    pub fn fetch(&self, path: &str) -> Result<String, ureq::Error> {
        let config = self.http_config().timeout_global(Some(TIMEOUT));
        let mut response = config.build().new_agent().get(self.http(path)).call()?;
        response.body_mut().with_config().limit(MAP_BYTES_MAX).read_to_string()
    }
}

fn explain(url: String, error: tungstenite::Error) -> Error {
    match error {
        tungstenite::Error::Http(response) => {
            let cause = format!("it answered HTTP {}", response.status());
            match response.status() {
                StatusCode::TOO_MANY_REQUESTS => ErrorCode::RateLimited.because(cause).into(),
                StatusCode::SERVICE_UNAVAILABLE => ErrorCode::ServerFull.because(cause).into(),
                status if status.is_server_error() => Error::Unreachable { url, cause },
                _ => Error::WrongUrl { url, cause },
            }
        }
        tungstenite::Error::Io(error) => match tls::certificate_fault(&error) {
            Some(cause) => Error::Certificate { url, cause },
            None => Error::Unreachable { url, cause: error.to_string() },
        },
        tungstenite::Error::Tls(error) => Error::Unreachable { url, cause: error.to_string() },
        error => Error::WrongUrl { url, cause: error.to_string() },
    }
}

/// Reads `host:port`, or an `http`, `https`, `ws` or `wss` URL of the server's root or of its
/// `/api/client`, under any sub-path.
impl FromStr for ServerUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // The text stays out of the error, since it may hold a token or a password.
        let bad = |cause: &str| Error::BadUrl(cause.into());
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let tls = match scheme.to_ascii_lowercase().as_str() {
            "http" | "ws" => false,
            "https" | "wss" => true,
            _ => return Err(bad("it must start with http, https, ws or wss")),
        };
        let uri: Uri = format!("http://{rest}").parse().map_err(|_| bad("it is not a URL"))?;
        let (Some(authority), Some(host @ [_, ..])) =
            (uri.authority(), uri.host().map(str::as_bytes))
        else {
            return Err(bad("it has no host"));
        };
        if authority.as_str().contains('@') {
            return Err(bad("a name and password do not belong in it"));
        }
        if authority.as_str().len() > host.len() && authority.port().is_none() {
            return Err(bad("its port must be a number up to 65535"));
        }
        let path = uri.path().trim_end_matches('/');
        let path = path.strip_suffix(CLIENT_PATH).unwrap_or(path);
        Ok(Self { tls, root: format!("{authority}{path}") })
    }
}

/// The HTTP URL of the server's root.
impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.tls { "https" } else { "http" }, self.root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_writing_an_address_finds_the_socket() {
        for (text, socket) in [
            ("localhost:29080", "ws://localhost:29080/api/client"),
            (" HTTP://host/\r\n", "ws://host/api/client"),
            ("ws://host:1/api/client", "ws://host:1/api/client"),
            ("wss://host/a/b/api/client/", "wss://host/a/b/api/client"),
            ("https://host/a?x=1#y", "wss://host/a/api/client"),
            ("[::1]:29080", "ws://[::1]:29080/api/client"),
        ] {
            assert_eq!(text.parse::<ServerUrl>().unwrap().socket(), socket, "{text}");
        }
    }

    #[test]
    fn a_bad_address_is_refused_without_repeating_it() {
        for text in ["", "ftp://secret", "http://", ":80", "secret:99999", "a:secret@host", "a b"] {
            let error = text.parse::<ServerUrl>().unwrap_err();
            assert!(matches!(error, Error::BadUrl(_)), "{text}");
            assert!(!error.to_string().contains("secret"), "{error}");
        }
    }
}
