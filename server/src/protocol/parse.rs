//! Turns a player's text into a well-formed message, or into an error that says what to change.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;
use tenhertz_shared::{
    game::{Plan, Tick},
    wire::{DebugNote, ErrorCode, ErrorMessage, Hello, Join, PROTOCOL},
};

use crate::{
    engine::{JoinRequest, RoomName},
    games::Games,
};

const MAX_ROOM_NAME: usize = 32;
const MAX_WORLD_OPPONENTS: usize = 16;
const MAX_NOTE_BYTES: usize = 4096;
const MAX_MARKS: usize = 1000;

/// A player's message. An action stays as text until its game is known.
pub enum Request<'a> {
    Hello(Box<Hello>),
    Join(Box<Join>),
    Act { tick: Option<Tick>, action: &'a str },
    Debug(DebugNote),
    Leave,
}

/// The fields that tell a message's kind. They are all of an `act`, so that is read in one pass.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    tick: Option<Tick>,
    #[serde(borrow)]
    action: Option<&'a RawValue>,
    #[serde(borrow)]
    protocol: Option<&'a RawValue>,
}

pub fn request(text: &str, max_nesting: usize) -> Result<Request<'_>, ErrorMessage> {
    if !text.trim_start().starts_with('{') {
        return Err(bad_message(r#"a message is one JSON object, such as {"type":"leave"}"#));
    }
    if nests_deeper_than(text, max_nesting) {
        let why = format!("a message may nest at most {max_nesting} levels deep");
        return Err(ErrorCode::TooLarge.because(why));
    }
    let envelope: Envelope = read(text, "message")?;
    match &*envelope.kind {
        "act" => match envelope.action {
            Some(action) => Ok(Request::Act { tick: envelope.tick, action: action.get() }),
            None => Err(bad_message(r#"`act` needs an `action`, such as {"do":"wait"}"#)),
        },
        "hello" => hello(text, envelope.protocol).map(Request::Hello),
        "join" => read(text, "`join`").map(Request::Join),
        "debug" => note(text).map(Request::Debug),
        "leave" => Ok(Request::Leave),
        other => Err(bad_message(format!(
            "no message has the type {}; send hello, join, act, debug or leave",
            quote(other)
        ))),
    }
}

fn read<'a, T: Deserialize<'a>>(text: &'a str, what: &str) -> Result<T, ErrorMessage> {
    serde_json::from_str(text)
        .map_err(|error| bad_message(format!("bad {what}: {}", brief(&error))))
}

/// Its errors never repeat the text, which may hold a password.
fn hello(text: &str, protocol: Option<&RawValue>) -> Result<Box<Hello>, ErrorMessage> {
    if protocol.and_then(|raw| raw.get().parse().ok()) != Some(PROTOCOL) {
        let why = format!(r#"this server speaks protocol {PROTOCOL}; send "protocol":{PROTOCOL}"#);
        return Err(ErrorCode::BadProtocol.because(why));
    }
    serde_json::from_str(text).map_err(|_| {
        bad_message("in `hello`, name, password, token, code and bot are strings, and delta is true or false")
    })
}

fn note(text: &str) -> Result<DebugNote, ErrorMessage> {
    let note: DebugNote = read(text, "`debug`")?;
    if note.text.len() > MAX_NOTE_BYTES || note.marks.len() > MAX_MARKS {
        let why = format!("`debug` may hold {MAX_NOTE_BYTES} bytes of text and {MAX_MARKS} marks");
        return Err(ErrorCode::TooLarge.because(why));
    }
    Ok(note)
}

fn nests_deeper_than(text: &str, limit: usize) -> bool {
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    text.bytes().any(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > limit
    })
}

/// Checks all of a `join` that can be checked without the rooms.
pub fn join(join: Join, games: &Games) -> Result<JoinRequest, ErrorMessage> {
    let rules = games.get(&join.game).ok_or_else(|| {
        let (game, known) = (quote(&join.game), games.names().join(", "));
        ErrorCode::UnknownGame.because(format!("there is no game {game}; choose from {known}"))
    })?;
    let plan = rules.plan(&join.options).map_err(|error| bad_options(brief(&error)))?;
    join.room.as_deref().map(check_room_name).transpose()?;
    Ok(JoinRequest {
        rules: rules.clone(),
        has_options: join.options.as_object().is_some_and(|options| !options.is_empty()),
        opponents: opponents(&join, &plan)?,
        room: join.room.as_deref().map(RoomName::new),
        plan,
    })
}

fn check_room_name(name: &str) -> Result<(), ErrorMessage> {
    let allowed = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
    let length = name.chars().count();
    if (1..=MAX_ROOM_NAME).contains(&length) && name.chars().all(allowed) && name.trim() == name {
        return Ok(());
    }
    Err(ErrorCode::BadName.because(format!(
        "a room's name is 1 to {MAX_ROOM_NAME} letters, digits, inner spaces, `-`, `_` and `.`"
    )))
}

/// The bots to seat. In a room without a name no one else can come, so they are repeated until
/// the match has the fewest players that it may.
fn opponents(join: &Join, plan: &Plan) -> Result<Vec<String>, ErrorMessage> {
    let bundled = tenhertz_sdk::bots::catalog().iter().filter(|bot| bot.game == join.game);
    let known: Vec<_> = bundled.map(|bot| bot.name).collect();
    if let Some(unknown) = join.opponents.iter().find(|name| !known.contains(&name.as_str())) {
        let (game, name, known) = (&join.game, quote(unknown), known.join(", "));
        return Err(bad_options(format!("{game} has no bot {name}; choose from {known}")));
    }
    let (fewest, most) = match plan.seats() {
        Some(seats) => (if join.room.is_none() { seats.start() - 1 } else { 0 }, seats.end() - 1),
        None => (0, MAX_WORLD_OPPONENTS),
    };
    if join.opponents.len() > most {
        return Err(bad_options(format!("this match has room for at most {most} opponents")));
    }
    let count = join.opponents.len().max(fewest);
    Ok(join.opponents.iter().cycle().take(count).cloned().collect())
}

pub fn bad_message(why: impl Into<String>) -> ErrorMessage {
    ErrorCode::BadMessage.because(why)
}

fn bad_options(why: String) -> ErrorMessage {
    ErrorCode::BadOptions.because(why)
}

/// An error's text, cut short, since it may repeat as much as the peer cared to send.
pub fn brief(error: &impl ToString) -> String {
    error.to_string().chars().take(400).collect()
}

fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
