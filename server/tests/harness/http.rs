//! HTTP requests.

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use super::WAIT_TIMEOUT;

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }
}

/// Makes one request. No status is an error, and no redirect is followed.
pub fn request(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .timeout_global(Some(WAIT_TIMEOUT));
    let agent = config.build().new_agent();
    let mut request = Request::builder().method(method).uri(url);
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let response = match body {
        [] if matches!(method, "GET" | "HEAD") => agent.run(request.body(()).unwrap()),
        _ => agent.run(request.body(body).unwrap()),
    };
    let (head, mut body) = response.unwrap_or_else(|e| panic!("{method} {url}: {e}")).into_parts();
    let bytes = body.with_config().limit(u64::MAX).read_to_vec().unwrap();
    Reply { status: head.status.as_u16(), headers: head.headers, bytes }
}
