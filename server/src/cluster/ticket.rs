//! How one pod proves itself to another: it signs what it wants with the database's secret.
//!
//! A ticket is good for one pod, one call and a short time. It holds no password or token: the
//! edge has signed the player in, and the host takes its word.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Cluster, PeerCall};
use crate::{
    base::{
        now_ms,
        signing::{self, same_secret},
    },
    storage::Pod,
};

/// The request header that carries a ticket.
pub(crate) const HEADER: &str = "x-tenhertz-ticket";

/// How old a ticket may be, and so how far two pods' clocks may differ.
const LIFETIME: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Ticket<P> {
    to: u64,
    issued_ms: u64,
    #[serde(rename = "purpose")]
    call: P,
}

impl Cluster {
    pub(super) fn ticket(&self, to: &Pod, call: &PeerCall) -> String {
        write(&self.secret, &Ticket { to: to.id, issued_ms: now_ms(), call })
    }

    /// What the caller wants, if it is one of our pods.
    pub fn check_ticket(&self, text: &str) -> Result<PeerCall, &'static str> {
        read(&self.secret, text, self.me.id, now_ms())
    }
}

fn write(secret: &[u8; 32], ticket: &Ticket<&PeerCall>) -> String {
    let body = hex::encode(serde_json::to_vec(ticket).expect("a ticket has a JSON form"));
    format!("{body}.{}", sign(secret, "ticket", &body))
}

fn read(secret: &[u8; 32], text: &str, me: u64, now_ms: u64) -> Result<PeerCall, &'static str> {
    let (body, signature) = text.split_once('.').unwrap_or_default();
    if !same_secret(signature, &sign(secret, "ticket", body)) {
        return Err("this route is for the server's own pods");
    }
    let ticket = hex::decode(body).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let ticket: Ticket<PeerCall> = ticket.ok_or("the ticket is from another release")?;
    if ticket.to != me {
        Err("the ticket is for another pod; check --advertise")
    } else if u128::from(ticket.issued_ms.abs_diff(now_ms)) > LIFETIME.as_millis() {
        Err("the ticket is out of date; check the pods' clocks")
    } else {
        Ok(ticket.call)
    }
}

/// The `role` keeps a signature from passing for any other that the secret makes.
pub(super) fn sign(secret: &[u8; 32], role: &str, text: &str) -> String {
    hex::encode(signing::sign(secret, &[format!("cluster {role} {text}").as_bytes()]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::PeerRequest;

    #[test]
    fn a_ticket_is_good_for_one_secret_pod_purpose_and_minute() {
        let issue = |request| {
            write(&[1; 32], &Ticket { to: 7, issued_ms: 100_000, call: &PeerCall::Ask(request) })
        };
        let ticket = issue(PeerRequest::Rooms);
        assert!(matches!(
            read(&[1; 32], &ticket, 7, 160_000),
            Ok(PeerCall::Ask(PeerRequest::Rooms))
        ));

        let other = issue(PeerRequest::Players);
        let mixed =
            format!("{}.{}", other.split_once('.').unwrap().0, &ticket[ticket.len() - 64..]);
        for (secret, text, pod, now, cause) in [
            (2, &*ticket, 7, 100_000, "own pods"),
            (1, &mixed, 7, 100_000, "own pods"),
            (1, "", 7, 100_000, "own pods"),
            (1, &ticket, 8, 100_000, "another pod"),
            (1, &ticket, 7, 160_001, "out of date"),
            (1, &ticket, 7, 39_999, "out of date"),
        ] {
            assert!(read(&[secret; 32], text, pod, now).is_err_and(|why| why.contains(cause)));
        }
    }
}
