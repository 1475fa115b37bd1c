//! One match, as a pure function of the secret, its id and the user's moves.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use tenhertz_sdk::bots::tictactoe::Strategy;
use tenhertz_shared::{
    game::Seat,
    tictactoe::{Board, Cell, Status},
};

use super::{
    Fault,
    request::{FREE, MARKS, Move},
};
use crate::base::signing::{same_secret, sign};

const SIZE: usize = 3;

/// What tells one match from another. An id is this and its signature, in hex.
pub(super) type Nonce = [u8; 8];
const SIGNATURE_BYTES: usize = 16;

pub(super) struct Duel<'a> {
    secret: &'a [u8],
    nonce: Nonce,
    /// Whoever starts has seat 0.
    user: Seat,
    board: Board,
    history: Vec<Move>,
}

impl<'a> Duel<'a> {
    /// The match before the user's first move.
    pub fn new(secret: &'a [u8], nonce: Nonce) -> Self {
        let board = Board::new(SIZE, 2).expect("3×3 can be played");
        let mut duel = Self { secret, nonce, user: Seat(0), board, history: Vec::new() };
        let [starter, mark, ..] = duel.sign("opening", &[]);
        if starter % 2 == 1 {
            duel.user = Seat(1);
            duel.respond(MARKS[usize::from(mark % 2)]);
        }
        duel
    }

    /// The same, for an id that was issued under this secret.
    pub fn with_id(secret: &'a [u8], id: &str) -> Result<Self, Fault> {
        let mut nonce = Nonce::default();
        let digits = id.get(..2 * nonce.len()).ok_or(Fault::MatchId)?;
        hex::decode_to_slice(digits, &mut nonce).map_err(|_| Fault::MatchId)?;
        Some(Self::new(secret, nonce))
            .filter(|duel| same_secret(id, &duel.id()))
            .ok_or(Fault::MatchId)
    }

    /// Plays the user's moves in `history`, and checks that the server's come out as it says.
    pub fn replay(&mut self, history: &[Move]) -> Result<(), Fault> {
        while let Some(next) = history.get(self.history.len()) {
            self.play(next).map_err(|_| Fault::BoardState)?;
        }
        if self.history == history { Ok(()) } else { Err(Fault::BoardState) }
    }

    /// Plays the user's move and, unless that ends the game, the server's answer.
    pub fn play(&mut self, next: &Move) -> Result<(), Fault> {
        self.board.to_move().ok_or(Fault::Finished)?;
        let answer = opposite(&next.mark).ok_or(Fault::Move)?;
        if self.user_mark().is_some_and(|mark| mark != next.mark) {
            return Err(Fault::Move);
        }
        let position = usize::try_from(next.position).map_err(|_| Fault::Move)?;
        self.board.play((position / SIZE, position % SIZE)).map_err(|_| Fault::Move)?;
        self.history.push(next.clone());
        self.respond(answer);
        Ok(())
    }

    /// Takes back the user's last move, and the answer to it.
    pub fn undo(&mut self) -> Result<(), Fault> {
        let mut users_moves = (self.user.index()..self.history.len()).step_by(2);
        let kept = users_moves.next_back().ok_or(Fault::Move)?;
        let before = std::mem::replace(self, Self::new(self.secret, self.nonce));
        self.replay(&before.history[..kept])
    }

    pub fn board_state(&self) -> Vec<&str> {
        let mut cells = vec![FREE; SIZE * SIZE];
        for played in &self.history {
            cells[played.position as usize] = &played.mark;
        }
        cells
    }

    pub fn to_json(&self) -> Value {
        let status = match self.board.status() {
            Status::ToMove(_) => "playing",
            Status::Won(winner) if winner == self.user => "won",
            Status::Won(_) => "lost",
            Status::Drawn => "draw",
        };
        json!({
            "matchId": self.id(),
            "boardState": self.board_state(),
            "history": self.history,
            "nextMove": null,
            "status": status,
            "userChar": self.user_mark(),
            "winningLine": self.board.winning_line().into_iter().map(position).collect::<Vec<_>>(),
        })
    }

    fn id(&self) -> String {
        hex::encode([&self.nonce, &self.sign("id", &[])[..SIGNATURE_BYTES]].concat())
    }

    /// `None` until the first move has settled it.
    fn user_mark(&self) -> Option<&str> {
        let first = self.history.first()?.mark.as_str();
        if self.user == Seat(0) { Some(first) } else { opposite(first) }
    }

    /// Adds the server's move, unless the game is over.
    fn respond(&mut self, mark: &str) {
        let before: Vec<u8> = self.history.iter().map(|played| played.position as u8).collect();
        let mut chance = ChaCha8Rng::from_seed(self.sign("move", &before));
        if let Some(cell) = Strategy::Perfect.choose(&self.board, &mut chance) {
            self.board.play(cell).expect("the bot plays free cells");
            self.history.push(Move { mark: mark.into(), position: position(cell) });
        }
    }

    /// The secret signs other things too, so each use names its purpose.
    fn sign(&self, purpose: &str, detail: &[u8]) -> [u8; 32] {
        sign(self.secret, &[b"tic-tac-toe ", purpose.as_bytes(), &[0], &self.nonce, detail])
    }
}

fn opposite(mark: &str) -> Option<&'static str> {
    MARKS.iter().position(|&known| known == mark).map(|index| MARKS[1 - index])
}

fn position((row, col): Cell) -> i64 {
    (row * SIZE + col) as i64
}
