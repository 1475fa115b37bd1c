//! The shape of a request. Whether it makes sense is for the match to judge.

use serde::Serialize;
use serde_json::{Map, Value};

use super::Fault;

const FIELDS: [&str; 4] = ["matchId", "boardState", "history", "nextMove"];
/// As many as a reply adds, so that a client may send one straight back.
const UNKNOWN_FIELDS_MAX: usize = 3;

pub(super) const FREE: &str = "-";
pub(super) const MARKS: [&str; 2] = ["x", "o"];

pub(super) struct Request {
    pub match_id: String,
    pub board: Vec<String>,
    pub history: Vec<Move>,
    pub next: Next,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Move {
    #[serde(rename = "char")]
    pub mark: String,
    pub position: i64,
}

pub(super) enum Next {
    Move(Move),
    Undo,
}

impl Request {
    /// `None` asks for a new match.
    pub fn parse(body: &[u8]) -> Result<Option<Self>, Fault> {
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
        let fields: Map<String, Value> = match body {
            [] => Map::new(),
            _ => serde_json::from_slice(body).map_err(|_| Fault::Payload)?,
        };
        if fields.is_empty() {
            return Ok(None);
        }
        Self::from_fields(&fields).map(Some).ok_or(Fault::Payload)
    }

    fn from_fields(fields: &Map<String, Value>) -> Option<Self> {
        let unknown = fields.keys().filter(|name| !FIELDS.contains(&name.as_str())).count();
        let cell = |cell: &Value| {
            cell.as_str().filter(|cell| *cell == FREE || MARKS.contains(cell)).map(String::from)
        };
        let board: Vec<String> = list(fields.get("boardState")?, cell)?;
        let history = match fields.get("history") {
            None | Some(Value::Null) if board.iter().all(|cell| cell == FREE) => Vec::new(),
            history => list(history?, Move::from_json)?,
        };
        let next = match fields.get("nextMove")? {
            next if next["undo"] == true => Next::Undo,
            next => Next::Move(Move::from_json(next)?),
        };
        let match_id = fields.get("matchId")?.as_str()?.into();
        (board.len() == 9 && unknown <= UNKNOWN_FIELDS_MAX).then_some(Self {
            match_id,
            board,
            history,
            next,
        })
    }
}

impl Move {
    fn from_json(json: &Value) -> Option<Self> {
        // A whole number of any size is a position, if not one on the board.
        let position = json["position"].as_f64().filter(|position| position.fract() == 0.0)?;
        Some(Self { mark: json["char"].as_str()?.into(), position: position as i64 })
    }
}

fn list<T>(json: &Value, item: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(item).collect()
}
