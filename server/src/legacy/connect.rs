//! Answers `ClientConnect`: signs the client in and finds it a seat, or says why not.
//!
//! Whatever can be refused is refused before the hub is told, because telling it would close the
//! socket that the player may still have.

use std::{net::IpAddr, time::Duration};

use tenhertz_shared::{
    game::Tick,
    wire::{ErrorCode, ErrorMessage, Join},
};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, frame::coding::CloseCode};
use tracing::warn;

use super::{
    framing,
    memory::ClientState,
    wire::{ClientMessage, Connect, ConnectResult, ServerMessage, VERSION},
};
use crate::{
    base::{Identity, telemetry},
    cluster::PeerCall,
    engine::{MatchInfo, Seated},
    hub::PlayerConnection,
    net::{CloseReason, Incoming, Socket},
    protocol::{Mail, parse},
    sessions::Services,
};

const GAME: &str = "rogue";
const LONGEST_UUID: usize = 256;

/// A round that starts within this many ticks is waited for. A refusal costs the client 10 s.
const SOON: Tick = 10;

/// How long a seat may take. Only a stage, or a lockstep room that waits for someone else, takes long.
const SEAT_TIMEOUT: Duration = Duration::from_secs(60);

const STAGE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// A client with a seat, which has been told so.
pub(super) struct Admitted {
    pub connection: PlayerConnection,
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
    /// The player's place is under rules that this protocol cannot describe.
    OtherRules,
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
    services: &Services,
    socket: &mut Socket,
    first: Incoming,
    peer: IpAddr,
) -> Result<Admitted, CloseReason> {
    let limit = services.limits.hello_timeout;
    let greeting = timeout(limit, read_connect(services, socket, first)).await;
    let connect =
        greeting.map_err(|_| ErrorCode::Timeout.because("send `ClientConnect` first"))??;
    let who = match sign_in(services, &connect, peer).await {
        Ok(who) => who,
        Err(refusal) => return Err(refuse(services, socket, refusal).await),
    };
    if let Some(cluster) = &services.cluster
        && let Some(host) = match services.stage_lease(&who, GAME) {
            Some(stage) => cluster.elsewhere(&services.hub, &stage).await,
            None => cluster.host_of(&services.hub, &who).await,
        }
    {
        let connect = serde_json::json!(Connect { password: None, ..connect });
        let Some(relay) = cluster.dial(&host, &PeerCall::PlayLegacy { who, connect }).await else {
            return Err(refuse(services, socket, Refusal::Plain(ConnectResult::FailOther)).await);
        };
        let Err(reason) = relay.splice(&services.stopped, socket).await;
        return Err(reason);
    }
    let admitted = seat(services, socket, who, &connect).await?;
    socket.measure_round_trip(admitted.connection.player().round_trip.clone());
    Ok(admitted)
}

/// Finds a seat on this server for a client who has signed in, and tells it the outcome.
pub(super) async fn seat(
    services: &Services,
    socket: &mut Socket,
    who: Identity,
    connect: &Connect,
) -> Result<Admitted, CloseReason> {
    match enter(services, who, connect).await {
        Ok((connection, seated)) => {
            answer(socket, ConnectResult::Success, Some(seated.snapshot.info.number)).await?;
            let (afresh, last_reply) =
                (connect.initial_connect, connect.last_action_response_received);
            Ok(Admitted { connection, seated, afresh, last_reply })
        }
        Err(refusal) => Err(refuse(services, socket, refusal).await),
    }
}

async fn refuse(services: &Services, socket: &mut Socket, refusal: Refusal) -> CloseReason {
    let told = match refusal {
        Refusal::Plain(result) => answer(socket, result, None).await,
        Refusal::Claimed(round) => answer(socket, ConnectResult::FailOther, Some(round)).await,
        Refusal::OtherRules => {
            answer(socket, ConnectResult::FailOther, None).await.and(Err(other_rules()))
        }
    };
    if told.is_ok() && matches!(refusal, Refusal::Claimed(_)) {
        // After this one refusal the original leaves it to the client to close.
        let limit = services.limits.hello_timeout;
        let _ = timeout(limit, async { while socket.recv().await.is_ok() {} }).await;
    }
    told.err().unwrap_or(CloseReason::Normal)
}

/// The protocol's refusals have no text, so the close frame gives the cause.
pub(super) fn other_rules() -> CloseReason {
    let reason = "protocol 19.4 plays only classic rogue, and your stage or match has other rules";
    CloseReason::Frame(CloseFrame { code: CloseCode::Policy, reason: reason.into() })
}

/// Whether `who` is an entrant of a stage that this protocol cannot play. The log tells the organiser.
pub(super) fn is_in_unplayable_stage(services: &Services, who: &Identity) -> bool {
    let Some(stage) = services.hub.stages().stage_without_worlds(who, GAME) else { return false };
    warn!(player = who.name, %stage, "refused a 19.4 client, which plays only classic rogue");
    true
}

fn has_other_rules(info: &MatchInfo) -> bool {
    info.game() == GAME && !info.is_round()
}

async fn read_connect(
    services: &Services,
    socket: &mut Socket,
    mut next: Incoming,
) -> Result<Connect, CloseReason> {
    loop {
        if let Some(ClientMessage::Connect(connect)) = framing::read(&services.limits, next)? {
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
    socket.queue_binary(|out| framing::encode(&message, out));
    socket.flush().await
}

/// The checks here and in [`enter`] are in the original's order.
async fn sign_in(
    services: &Services,
    connect: &Connect,
    peer: IpAddr,
) -> Result<Identity, Refusal> {
    if connect.client_version.as_deref() != Some(VERSION) {
        return Err(ErrorCode::BadProtocol.because("not this version").into());
    }
    let uuid = connect.uuid.as_deref().filter(|uuid| (1..=LONGEST_UUID).contains(&uuid.len()));
    uuid.ok_or_else(|| ErrorCode::BadMessage.because("no uuid"))?;
    let [name, password] =
        [&connect.username, &connect.password].map(|field| field.as_deref().unwrap_or(""));
    Ok(services.accounts.sign_in_legacy(name, password, false, peer).await?)
}

async fn enter(
    services: &Services,
    who: Identity,
    connect: &Connect,
) -> Result<(PlayerConnection, Seated), Refusal> {
    let uuid = connect.uuid.as_deref().unwrap_or_default();
    let wanted = connect.round_to_enter.map(i64::cast_unsigned);
    if wanted.is_some_and(|round| !services.hub.feeds().is_in_play(round)) {
        return Err(Refusal::Plain(ConnectResult::FailRoundOver));
    }
    if let Some(round) = claimed_by_another(services, &who, uuid) {
        return Err(Refusal::Claimed(round));
    }
    let playing = services.hub.players().find(&who.key).and_then(|player| player.playing());
    if playing.is_some_and(|info| has_other_rules(&info)) || is_in_unplayable_stage(services, &who)
    {
        return Err(Refusal::OtherRules);
    }

    let connection = services.hub.connect(who).await?;
    let who = &connection.player().who;
    if let (Some(cluster), Some(_)) = (&services.cluster, services.stage_lease(who, GAME)) {
        cluster.take_over(who).await;
    }
    connection.join(parse::join(Join::new(GAME), &services.games)?).await;
    let seated = tokio::select! {
        seat = timeout(SEAT_TIMEOUT, find_seat(services, &connection)) => {
            seat.unwrap_or(Err(Refusal::Plain(ConnectResult::FailRoundNotStarted)))?
        }
        () = stage_is_elsewhere(services, who) => {
            return Err(Refusal::Plain(ConnectResult::FailOther));
        }
    };
    let round = seated.snapshot.info.number;
    if wanted.is_some_and(|wanted| wanted != round) {
        return Err(Refusal::Plain(ConnectResult::FailRoundOver));
    }
    *connection.player().protocol_state::<ClientState>().claim.lock() =
        Some((round, uuid.to_owned()));
    Ok((connection, seated))
}

/// Waits until `who` is an entrant of a stage that another pod is playing. A client of this
/// protocol can change pods only by connecting again.
pub(super) async fn stage_is_elsewhere(services: &Services, who: &Identity) {
    let Some(cluster) = &services.cluster else { return std::future::pending().await };
    loop {
        sleep(STAGE_CHECK_INTERVAL).await;
        if let Some(stage) = services.stage_lease(who, GAME)
            && cluster.elsewhere(&services.hub, &stage).await.is_some()
        {
            return;
        }
    }
}

/// Two copies of one bot would otherwise take its seat from each other for ever.
fn claimed_by_another(services: &Services, who: &Identity, uuid: &str) -> Option<u64> {
    let (round, holder) = services
        .hub
        .players()
        .find(&who.key)?
        .protocol_state::<ClientState>()
        .claim
        .lock()
        .clone()?;
    (holder != uuid && services.hub.feeds().is_in_play(round)).then_some(round)
}

/// Reads past what is left from earlier rounds, up to the start of one that is in play.
async fn find_seat(services: &Services, connection: &PlayerConnection) -> Result<Seated, Refusal> {
    loop {
        match connection.next().await? {
            Mail::Start(seated) => {
                let info = &seated.snapshot.info;
                if info.game() == GAME && services.hub.feeds().is_in_play(info.number) {
                    return if has_other_rules(info) {
                        Err(Refusal::OtherRules)
                    } else {
                        Ok(seated)
                    };
                }
            }
            Mail::Waiting(_) if is_in_unplayable_stage(services, &connection.player().who) => {
                return Err(Refusal::OtherRules);
            }
            Mail::Waiting(waiting) if waiting.starts_in.is_some_and(|ticks| ticks > SOON) => {
                return Err(Refusal::Plain(ConnectResult::FailRoundNotStarted));
            }
            Mail::Error(error) => return Err(error.into()),
            Mail::Waiting(_)
            | Mail::Tick(..)
            | Mail::End(_)
            | Mail::Left
            | Mail::Announcement(_) => {}
        }
    }
}
