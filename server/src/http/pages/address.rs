//! This server's address, as a reader's request gives it.

use tenhertz_sdk::ServerUrl;
use warp::http::HeaderMap;

/// The address by which the reader reached us. It goes into code that they will run, so it keeps
/// to characters that mean nothing in a string or a shell.
pub(crate) fn public_url(headers: &HeaderMap) -> ServerUrl {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~:/[]".contains(c);
    let header = |name| headers.get(name)?.to_str().ok().filter(|text| text.chars().all(is_plain));
    let scheme = if header("x-forwarded-proto") == Some("https") { "https" } else { "http" };
    let prefix = header("x-forwarded-prefix").filter(|path| path.starts_with('/')).unwrap_or("");
    let told = header("host").and_then(|host| format!("{scheme}://{host}{prefix}").parse().ok());
    told.unwrap_or_else(|| ServerUrl::DEFAULT.parse().expect("the default is a URL"))
}
