//! Answers `ClientConnect`: signs the client in and finds it a seat, or says why not.
//!
//! Whatever can be refused is refused before the hub is told, because telling it would close the
//! socket that the player may still have.

use std::{net::IpAddr, time::Duration};

use parking_lot::Mutex;
use tenhertz_shared::{
    game::Tick,
    wire::{ErrorCode, ErrorMessage, Join},
};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

use super::{
    framing,
    session::Memory,
    wire::{ClientMessage, Connect, ConnectResult, ServerMessage, VERSION},
};
use crate::{
    app::App,
    base::{Identity, telemetry},
    cluster::Purpose,
    engine::Seated,
    hub::{Link, Mail},
    net::{CloseReason, Incoming, Socket},
    protocol::parse,
};

const GAME: &str = "rogue";
const LONGEST_UUID: usize = 256;

/// A round that starts within this many ticks is waited for. A refusal costs the client 10 s.
const SOON: Tick = 10;

/// How long a seat may take. Only a lockstep room that waits for someone else takes long.
const PATIENCE: Duration = Duration::from_secs(60);

/// What the hub keeps for an old client between its sockets.
#[derive(Default)]
pub(super) struct Kept {
    /// The round that it last entered, and the uuid that it gave.
    claim: Mutex<Option<(u64, String)>>,
    /// A session holds this for as long as it plays, so its successor waits for it to finish.
    pub memory: tokio::sync::Mutex<Memory>,
}

/// A client with a seat, which has been told so.
pub(super) struct Admitted {
    pub link: Link,
    pub seated: Seated,
    /// Whether it remembers nothing.
    pub afresh: bool,
    /// Its `lastActionResponseReceived`.
    pub last_reply: Option<i64>,
}

#[derive(Clone, Copy)]
enum Refusal {
    Plain(ConnectResult),
    /// The player is in this round under another uuid.
    Claimed(u64),
}

impl From<ErrorMessage> for Refusal {
    fn from(error: ErrorMessage) -> Self {
        telemetry::count_refusal(error.code);
        Self::Plain(match error.code {
            ErrorCode::BadProtocol => ConnectResult::FailInvalidClientApiVersion,
            ErrorCode::BadName | ErrorCode::BadCredentials | ErrorCode::Banned => {
                ConnectResult::FailInvalidCredentials
            }
            _ => ConnectResult::FailOther,
        })
    }
}

pub(super) async fn admit(
    app: &App,
    socket: &mut Socket,
    first: Incoming,
    peer: IpAddr,
) -> Result<Admitted, CloseReason> {
    let patience = app.config.limits.hello_timeout;
    let greeting = timeout(patience, read_connect(app, socket, first)).await;
    let connect =
        greeting.map_err(|_| ErrorCode::Timeout.because("send `ClientConnect` first"))??;
    let who = match sign_in(app, &connect, peer).await {
        Ok(who) => who,
        Err(refusal) => return Err(refuse(app, socket, refusal).await),
    };
    if let Some(cluster) = &app.cluster
        && let Some(host) = cluster.host_of(&app.hub, &who).await
    {
        let connect = serde_json::json!(Connect { password: None, ..connect });
        let Some(relay) = cluster.dial(&host, &Purpose::PlayLegacy { who, connect }).await else {
            return Err(refuse(app, socket, Refusal::Plain(ConnectResult::FailOther)).await);
        };
        let Err(reason) = relay.splice(&app.hub, socket).await;
        return Err(reason);
    }
    seat(app, socket, who, &connect).await
}

/// Finds a seat on this server for a client who has signed in, and tells it the outcome.
pub(super) async fn seat(
    app: &App,
    socket: &mut Socket,
    who: Identity,
    connect: &Connect,
) -> Result<Admitted, CloseReason> {
    match enter(app, who, connect).await {
        Ok((link, seated)) => {
            answer(socket, ConnectResult::Success, Some(seated.snapshot.info.number)).await?;
            let (afresh, last_reply) =
                (connect.initial_connect, connect.last_action_response_received);
            Ok(Admitted { link, seated, afresh, last_reply })
        }
        Err(refusal) => Err(refuse(app, socket, refusal).await),
    }
}

async fn refuse(app: &App, socket: &mut Socket, refusal: Refusal) -> CloseReason {
    let told = match refusal {
        Refusal::Plain(result) => answer(socket, result, None).await,
        Refusal::Claimed(round) => answer(socket, ConnectResult::FailOther, Some(round)).await,
    };
    if told.is_ok() && matches!(refusal, Refusal::Claimed(_)) {
        // After this one refusal the original leaves it to the client to close.
        let patience = app.config.limits.hello_timeout;
        let _ = timeout(patience, async { while socket.recv().await.is_ok() {} }).await;
    }
    told.err().unwrap_or(CloseReason::Normal)
}

async fn read_connect(
    app: &App,
    socket: &mut Socket,
    mut next: Incoming,
) -> Result<Connect, CloseReason> {
    loop {
        if let Some(ClientMessage::Connect(connect)) = super::read(app, next)? {
            return Ok(connect);
        }
        next = socket.recv().await?;
    }
}

async fn answer(
    socket: &mut Socket,
    connect_result: ConnectResult,
    round: Option<u64>,
) -> Result<(), CloseReason> {
    let message =
        ServerMessage::Connected { connect_result, round_entered: round.map(|round| round as i64) };
    socket.send(Message::binary(framing::encode(&message))).await
}

/// The checks here and in [`enter`] are in the original's order.
async fn sign_in(app: &App, connect: &Connect, peer: IpAddr) -> Result<Identity, Refusal> {
    if connect.client_version.as_deref() != Some(VERSION) {
        return Err(ErrorCode::BadProtocol.because("not this version").into());
    }
    let uuid = connect.uuid.as_deref().filter(|uuid| (1..=LONGEST_UUID).contains(&uuid.len()));
    uuid.ok_or_else(|| ErrorCode::BadMessage.because("no uuid"))?;
    let [name, password] =
        [&connect.username, &connect.password].map(|field| field.as_deref().unwrap_or(""));
    Ok(app.accounts.sign_in_legacy(name, password, false, peer).await?)
}

async fn enter(app: &App, who: Identity, connect: &Connect) -> Result<(Link, Seated), Refusal> {
    let uuid = connect.uuid.as_deref().unwrap_or_default();
    let wanted = connect.round_to_enter.map(i64::cast_unsigned);
    if wanted.is_some_and(|round| !app.hub.feeds.is_in_play(round)) {
        return Err(Refusal::Plain(ConnectResult::FailRoundOver));
    }
    if let Some(round) = claimed_by_another(app, &who, uuid) {
        return Err(Refusal::Claimed(round));
    }

    let link = app.hub.connect(who).await?;
    link.join(parse::join(Join::new(GAME), &app.games)?).await;
    let seat = timeout(PATIENCE, find_seat(app, &link)).await;
    let seated = seat.unwrap_or(Err(Refusal::Plain(ConnectResult::FailRoundNotStarted)))?;
    let round = seated.snapshot.info.number;
    if wanted.is_some_and(|wanted| wanted != round) {
        return Err(Refusal::Plain(ConnectResult::FailRoundOver));
    }
    *link.player().codec_state::<Kept>().claim.lock() = Some((round, uuid.to_owned()));
    Ok((link, seated))
}

/// Two copies of one bot would otherwise take its seat from each other for ever.
fn claimed_by_another(app: &App, who: &Identity, uuid: &str) -> Option<u64> {
    let (round, holder) =
        app.hub.players.find(&who.key)?.codec_state::<Kept>().claim.lock().clone()?;
    (holder != uuid && app.hub.feeds.is_in_play(round)).then_some(round)
}

/// Reads past what is left from earlier rounds, up to the start of one that is in play.
async fn find_seat(app: &App, link: &Link) -> Result<Seated, Refusal> {
    loop {
        match link.next().await? {
            Mail::Start(seated) => {
                let info = &seated.snapshot.info;
                if info.game() == GAME && app.hub.feeds.is_in_play(info.number) {
                    return Ok(seated);
                }
            }
            Mail::Waiting(waiting) if waiting.starts_in.is_some_and(|ticks| ticks > SOON) => {
                return Err(Refusal::Plain(ConnectResult::FailRoundNotStarted));
            }
            Mail::Error(error) => return Err(error.into()),
            Mail::Waiting(_) | Mail::Tick(..) | Mail::End(_) | Mail::Left => {}
        }
    }
}
