//! Keeps other sites out. Any page open in the author's browser can make it send us requests, and
//! we run a command and show its output. So we go by the headers that no page can forge.

use std::net::IpAddr;

use warp::{
    Filter,
    http::{HeaderMap, StatusCode, uri::Authority},
};

use crate::net::{Route, reply};

/// Takes each request that another site caused, and leaves the rest to the routes after it.
pub(super) fn refuse_other_sites() -> Route {
    let refuse = |headers: HeaderMap| async move {
        let why = objection(&headers).ok_or_else(warp::reject::not_found)?;
        let advice = format!("Refused: {why}. Paste the agent's link into the address bar.\n");
        Ok::<_, warp::Rejection>(reply::text(StatusCode::FORBIDDEN, advice))
    };
    warp::header::headers_cloned().and_then(refuse).boxed()
}

/// A program such as curl sends none of these headers but `Host`, and is let in.
fn objection(headers: &HeaderMap) -> Option<&'static str> {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or("unreadable"));
    // A site that has pointed its own name at 127.0.0.1 is its own origin, but keeps that name.
    let Some(host) = header("host").filter(|host| is_loopback(host)) else {
        return Some("the agent answers only to localhost");
    };
    let is_ours = |url: &str| {
        let rest = url.strip_prefix("http://").and_then(|rest| rest.strip_prefix(host));
        rest.is_some_and(|path| path.is_empty() || path.starts_with('/'))
    };
    // Scripts, forms and WebSockets name their origin. Links, frames and images do not, but are
    // marked with where they came from: `none` is the address bar or a bookmark.
    let is_foreign = !header("origin").is_none_or(is_ours)
        || !header("referer").is_none_or(is_ours)
        || !matches!(header("sec-fetch-site"), None | Some("none" | "same-origin"));
    if is_foreign {
        return Some("this request came from another site");
    }
    header("sec-purpose").map(|_| "nobody has opened this page yet")
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(host: &str, others: &[(&'static str, &str)]) -> bool {
        let mut headers = HeaderMap::new();
        for (name, value) in [("host", host)].iter().chain(others) {
            headers.insert(*name, value.parse().unwrap());
        }
        objection(&headers).is_none()
    }

    #[test]
    fn admits_programs_the_address_bar_and_its_own_page() {
        for host in ["127.0.0.1:81", "localhost:81", "LOCALHOST", "[::1]:81"] {
            assert!(admits(host, &[]), "{host}");
        }
        assert!(admits("localhost:81", &[("sec-fetch-site", "none")]));
        let own = [
            ("origin", "http://localhost:81"),
            ("referer", "http://localhost:81/StartAgent"),
            ("sec-fetch-site", "same-origin"),
        ];
        assert!(admits("localhost:81", &own));
    }

    #[test]
    fn refuses_other_names_and_other_sites() {
        for host in ["rebound.test:81", "localhost.test", "127.0.0.1.test", "0.0.0.0:81", ""] {
            assert!(!admits(host, &[("sec-fetch-site", "same-origin")]), "{host}");
        }
        for header in [
            ("origin", "http://other.test"),
            ("origin", "http://localhost:811"),
            ("origin", "http://localhost"),
            ("origin", "null"),
            ("referer", "http://other.test/http://localhost:81/"),
            ("sec-fetch-site", "cross-site"),
            ("sec-fetch-site", "same-site"),
            ("sec-purpose", "prefetch;prerender"),
        ] {
            assert!(!admits("localhost:81", &[header]), "{header:?}");
        }
    }
}
