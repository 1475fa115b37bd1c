//! What happens to every HTTP request before and after its route.

use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::{body::Incoming, service::Service};
use hyper_util::service::TowerToHyperService;
use tenhertz_shared::wire::ErrorCode;
use warp::{
    Filter, Rejection,
    http::{HeaderMap, HeaderValue, Method, Request, StatusCode, Uri, header, request::Parts},
    reject::{InvalidQuery, MethodNotAllowed},
    reply::{Reply, Response},
};

use super::{HttpError, Route, Upload};
use crate::base::Limits;

/// Rogue Cloud served everything under this path, and its clients still ask there.
const OLD_PREFIX: &str = "/RogueCloudServer";

const SECURITY_HEADERS: [(header::HeaderName, &str); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
];

#[derive(Clone, Copy)]
struct Peer(IpAddr);

/// Hands a handler the client's address.
pub(crate) fn peer() -> impl Filter<Extract = (IpAddr,), Error = Rejection> + Copy {
    warp::ext::get::<Peer>().map(|Peer(address)| address)
}

pub(super) async fn answer(
    request: Request<Incoming>,
    address: IpAddr,
    routes: &Route,
    limits: &Limits,
) -> Response {
    let (mut head, mut body) = request.into_parts();
    let peer = forwarded(&head.headers, limits.trusted_proxies).unwrap_or(address);
    head.extensions.insert(Peer(peer.to_canonical()));
    head.uri = without_old_prefix(&head.uri).unwrap_or(head.uri);
    // hyper still knows the method, and leaves the body out.
    if head.method == Method::HEAD {
        head.method = Method::GET;
    }
    let mut response = if Upload::is_expected(&head) {
        let upload = Upload::new(&head, body);
        head.extensions.insert(upload.clone());
        let response = route(head, Bytes::new(), routes).await;
        upload.discard_rest().await;
        response
    } else {
        match read_body(&mut body, limits.max_body_bytes, limits.header_timeout).await {
            Ok(body) => route(head, body, routes).await,
            Err(error) => error.into_response(),
        }
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn route(head: Parts, body: Bytes, routes: &Route) -> Response {
    let service = TowerToHyperService::new(warp::service(routes.clone().recover(explain).unify()));
    let Ok(response) = service.call(Request::from_parts(head, Full::new(body))).await;
    response
}

pub(super) async fn read_body(
    body: &mut Incoming,
    limit: usize,
    time: Duration,
) -> Result<Bytes, HttpError> {
    let reading = Limited::new(body, limit).collect();
    let (status, refusal) = match tokio::time::timeout(time, reading).await {
        Ok(Ok(body)) => return Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => (
            StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::TooLarge.because(format!("a request's body may be at most {limit} bytes")),
        ),
        Ok(Err(_)) => {
            (StatusCode::BAD_REQUEST, ErrorCode::BadMessage.because("the body broke off"))
        }
        Err(_) => (StatusCode::REQUEST_TIMEOUT, ErrorCode::Timeout.because("send the body sooner")),
    };
    Err(HttpError::with_code(status, refusal))
}

/// The address that the outermost of our own `proxies` saw. A client can forge the entries
/// before it.
fn forwarded(headers: &HeaderMap, proxies: usize) -> Option<IpAddr> {
    let lines = headers.get_all("x-forwarded-for").into_iter();
    let mut entries = lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b','));
    let entry = str::from_utf8(entries.nth_back(proxies.checked_sub(1)?)?).ok()?.trim();
    entry.parse().ok().or_else(|| Some(entry.parse::<SocketAddr>().ok()?.ip()))
}

fn without_old_prefix(uri: &Uri) -> Option<Uri> {
    let rest = uri.path_and_query()?.as_str().strip_prefix(OLD_PREFIX)?;
    match rest.chars().next() {
        Some('/') => rest.parse().ok(),
        None | Some('?') => format!("/{rest}").parse().ok(),
        Some(_) => None,
    }
}

async fn explain(rejection: Rejection) -> Result<Response, Rejection> {
    let error = if rejection.is_not_found() {
        HttpError::not_found("there is nothing at this path")
    } else if rejection.find::<InvalidQuery>().is_some() {
        HttpError::bad_request("the query string is malformed")
    } else if rejection.find::<MethodNotAllowed>().is_some() {
        HttpError::new(StatusCode::METHOD_NOT_ALLOWED, "this path does not take that method")
    } else {
        HttpError::bad_request("a header or the body is malformed")
    };
    Ok(error.into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn believes_only_what_our_own_proxies_added() {
        let mut headers = HeaderMap::new();
        headers.append("x-forwarded-for", "127.0.0.9, 127.0.0.8".parse().unwrap());
        headers.append("x-forwarded-for", "127.0.0.7:4000".parse().unwrap());
        let seen = |proxies| forwarded(&headers, proxies).map(|address| address.to_string());
        assert_eq!(seen(0), None);
        assert_eq!(seen(1).unwrap(), "127.0.0.7");
        assert_eq!(seen(2).unwrap(), "127.0.0.8");
        assert_eq!(seen(4), None);
    }

    #[test]
    fn strips_the_old_prefix_but_not_the_health_route() {
        let strip = |uri: &str| without_old_prefix(&uri.parse().unwrap()).map(|u| u.to_string());
        assert_eq!(strip("/RogueCloudServer/database?a=1").unwrap(), "/database?a=1");
        assert_eq!(strip("/RogueCloudServer").unwrap(), "/");
        assert_eq!(strip("/RogueCloudServerHealth"), None);
    }
}
