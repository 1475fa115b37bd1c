//! `POST /api/tic-tac-toe/play`: a 3×3 match against `perfect`, of which the server keeps nothing.
//!
//! The client sends the whole match back with each move. Its id is signed, and who starts and every
//! answer of the server follow from the secret, the id and the moves before. So playing the history
//! again shows whether this match could have come to it.

mod duel;
mod request;

use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;
use warp::{
    Filter,
    reply::{Reply, Response},
};

use super::{App, with};
use crate::{
    base::random_bytes,
    net::{HttpError, Route, reply},
};
use duel::{Duel, Nonce};
use request::{Next, Request};

pub(super) fn routes(app: &Arc<App>) -> Route {
    let path = warp::path!("api" / "tic-tac-toe" / "play");
    path.and(warp::post()).and(warp::body::bytes()).and(with(app)).map(play).boxed()
}

fn play(body: Bytes, app: Arc<App>) -> Response {
    match answer(&body, app.store.secret(), random_bytes) {
        Ok(state) => reply::json(&state),
        Err(fault) => HttpError::bad_request(fault.to_string()).into_response(),
    }
}

/// The state that `body` leads to, unless it is refused. It is for fuzzing.
pub fn state_after(body: &[u8], secret: &[u8]) -> Option<Value> {
    answer(body, secret, Nonce::default).ok()
}

/// In the order of the checks. Clients compare these messages letter for letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Fault {
    #[error("Not valid payload format")]
    Payload,
    #[error("Not valid matchId")]
    MatchId,
    #[error("Not valid board state")]
    BoardState,
    #[error("Match has finished")]
    Finished,
    #[error("Not valid move")]
    Move,
}

fn answer(body: &[u8], secret: &[u8], nonce: impl FnOnce() -> Nonce) -> Result<Value, Fault> {
    let Some(Request { match_id, board, history, next }) = Request::parse(body)? else {
        return Ok(Duel::new(secret, nonce()).to_json());
    };
    let mut duel = Duel::with_id(secret, &match_id)?;
    duel.replay(&history)?;
    if duel.board_state() != board {
        return Err(Fault::BoardState);
    }
    match next {
        Next::Move(next) => duel.play(&next)?,
        Next::Undo => duel.undo()?,
    }
    Ok(duel.to_json())
}
