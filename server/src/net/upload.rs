//! The one kind of body that is too large to read before its route has seen who sent it.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use tokio::sync::Mutex;
use warp::{
    Filter, Rejection,
    http::{Method, header, request::Parts},
};

use super::{HttpError, request::read_body};

const PATH: &str = "/api/submissions";

/// The time to send one. It is enough for 16 MiB at a little over 1 Mbit/s.
pub(crate) const UPLOAD_TIMEOUT: Duration = Duration::from_secs(120);
/// How much of a refused upload is read and thrown away.
const DISCARDED_BYTES_MAX: usize = 256 << 20;

/// A body that has not been read yet.
#[derive(Clone)]
pub(crate) struct Upload(Arc<Mutex<Unread>>);

struct Unread {
    body: Incoming,
    /// With `Expect: 100-continue`, a client sends nothing until the body is first read.
    is_being_sent: bool,
}

/// Hands a handler the body of a `POST` to [`PATH`].
pub(crate) fn upload() -> impl Filter<Extract = (Upload,), Error = Rejection> + Copy {
    warp::ext::get::<Upload>()
}

impl Upload {
    pub(super) fn is_expected(head: &Parts) -> bool {
        head.method == Method::POST && head.uri.path().trim_end_matches('/') == PATH
    }

    pub(super) fn new(head: &Parts, body: Incoming) -> Self {
        let is_being_sent = !head.headers.contains_key(header::EXPECT);
        Self(Arc::new(Unread { body, is_being_sent }.into()))
    }

    /// Reads it whole. One of more than `limit` bytes is refused with the status 413.
    pub async fn read(&self, limit: usize) -> Result<Bytes, HttpError> {
        let mut unread = self.0.lock().await;
        unread.is_being_sent = true;
        read_body(&mut unread.body, limit, UPLOAD_TIMEOUT).await
    }

    /// Most clients read no answer until they have sent everything. If the connection closed before
    /// that, they would report a broken pipe in place of the reason for a refusal.
    pub(super) async fn discard_rest(&self) {
        let mut unread = self.0.lock().await;
        if unread.is_being_sent {
            let mut rest = Limited::new(&mut unread.body, DISCARDED_BYTES_MAX);
            let discarding = async { while let Some(Ok(_)) = rest.frame().await {} };
            _ = tokio::time::timeout(UPLOAD_TIMEOUT, discarding).await;
        }
    }
}
