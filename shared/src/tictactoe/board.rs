//! The rules: a board, whose turn it is, and who has won.

use rand::{Rng, RngExt};

use crate::{
    game::{BadOptions, Refusal, Seat},
    options::within,
};

/// A row and a column, from 0.
pub type Cell = (usize, usize);

/// Each seat's mark.
pub const MARKS: [char; 3] = ['X', 'O', 'W'];
const EMPTY: char = '.';

/// The cell has a mark already.
pub const TAKEN: Refusal = Refusal::new("taken", "that cell is taken");
/// There is no such cell.
pub const OFF_BOARD: Refusal = Refusal::new("off_board", "that cell is off the board");
/// The game has been won or drawn.
pub const GAME_OVER: Refusal = Refusal::new("game_over", "the game is over");

/// Checks the side of a board, as a user gave it.
pub fn check_size(size: i64) -> Result<usize, BadOptions> {
    within("Size", size, 3..=10)
}

/// Checks a number of players, as a user gave it.
pub fn check_players(players: i64) -> Result<usize, BadOptions> {
    within("Players", players, 2..=MARKS.len())
}

/// How a game stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// This seat moves next.
    ToMove(Seat),
    /// This seat filled a line, or all the others forfeited.
    Won(Seat),
    /// The board is full, without a line.
    Drawn,
}

/// A game. It is small and `Copy`, so that a search can try moves on copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    size: u8,
    players: u8,
    /// For each seat, a bit per cell that it has marked, row by row.
    marks: [u128; MARKS.len()],
    forfeited: [bool; MARKS.len()],
    status: Status,
}

impl Board {
    /// An empty `size`×`size` board, with seat 0 to move.
    pub fn new(size: usize, players: usize) -> Result<Self, BadOptions> {
        let signed = |number| i64::try_from(number).unwrap_or(i64::MAX);
        Ok(Self {
            size: check_size(signed(size))? as u8,
            players: check_players(signed(players))? as u8,
            marks: Default::default(),
            forfeited: Default::default(),
            status: Status::ToMove(Seat(0)),
        })
    }

    /// Reads what [`Board::rows`] wrote, with `to_move` to move unless the game is over.
    /// Gives `None` if it is no board for that many players.
    pub fn from_rows(rows: &[impl AsRef<str>], players: usize, to_move: Seat) -> Option<Self> {
        let mut board = Self::new(rows.len(), players).ok()?;
        if to_move.index() >= players || rows.iter().any(|row| row.as_ref().len() != rows.len()) {
            return None;
        }
        let marks = rows.iter().flat_map(|row| row.as_ref().chars());
        for (index, mark) in marks.enumerate().filter(|&(_, mark)| mark != EMPTY) {
            board.marks[MARKS[..players].iter().position(|&known| known == mark)?] |= 1 << index;
        }
        let winner = board.seats().find(|&seat| board.line_of(seat).is_some());
        board.status = winner.map_or(board.unless_full(to_move), Status::Won);
        Some(board)
    }

    /// The same board with a seat drawn by `chance` to move.
    #[must_use]
    pub fn with_random_starter(mut self, chance: &mut impl Rng) -> Self {
        if self.to_move().is_some() {
            self.status = Status::ToMove(Seat(chance.random_range(0..u32::from(self.players))));
        }
        self
    }

    /// The length of a side.
    pub fn size(&self) -> usize {
        self.size.into()
    }

    /// Every seat, in order of play, whether or not it has forfeited.
    pub fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        (0..u32::from(self.players)).map(Seat)
    }

    /// How the game stands.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The seat to move, unless the game is over.
    pub fn to_move(&self) -> Option<Seat> {
        match self.status {
            Status::ToMove(seat) => Some(seat),
            Status::Won(_) | Status::Drawn => None,
        }
    }

    /// Whether `seat` has a place in the game that it has not forfeited.
    pub fn is_playing(&self, seat: Seat) -> bool {
        seat.0 < self.players.into() && !self.forfeited[seat.index()]
    }

    /// The seat that has marked `cell`.
    pub fn owner(&self, cell: Cell) -> Option<Seat> {
        let bit = self.bit(cell)?;
        self.seats().find(|seat| self.marks[seat.index()] & bit != 0)
    }

    /// The cells without a mark, row by row.
    pub fn free_cells(&self) -> impl Iterator<Item = Cell> + use<> {
        self.cells_in(!self.taken())
    }

    /// Whether a mark of `seat` on `cell` would fill a line.
    pub fn would_win(&self, seat: Seat, cell: Cell) -> bool {
        let Some((bit, marks)) = self.bit(cell).zip(self.marks.get(seat.index())) else {
            return false;
        };
        self.taken() & bit == 0 && self.line_in(marks | bit).is_some()
    }

    /// For each row, column and diagonal, how many marks each seat has in it.
    pub fn line_counts(&self) -> impl Iterator<Item = [u32; MARKS.len()]> + use<> {
        let marks = self.marks;
        lines(self.size()).map(move |line| marks.map(|marks| (marks & line).count_ones()))
    }

    /// The cells of the winning line; none if no line is full.
    pub fn winning_line(&self) -> Vec<Cell> {
        self.cells_in(self.seats().find_map(|seat| self.line_of(seat)).unwrap_or(0)).collect()
    }

    /// A string per row: `.` for a free cell, or one of [`MARKS`].
    pub fn rows(&self) -> Vec<String> {
        let shown = |cell| self.owner(cell).map_or(EMPTY, |seat| MARKS[seat.index()]);
        let row = |row| (0..self.size()).map(|col| shown((row, col))).collect();
        (0..self.size()).map(row).collect()
    }

    /// Marks `cell` for the seat to move. A refused move changes nothing.
    pub fn play(&mut self, cell: Cell) -> Result<Status, Refusal> {
        let seat = self.to_move().ok_or(GAME_OVER)?;
        let bit = self.bit(cell).ok_or(OFF_BOARD)?;
        if self.taken() & bit != 0 {
            return Err(TAKEN);
        }
        self.marks[seat.index()] |= bit;
        self.status = match self.line_of(seat) {
            Some(_) => Status::Won(seat),
            None => self.unless_full(self.seat_after(seat)),
        };
        Ok(self.status)
    }

    /// Takes `seat` out of the game and leaves its marks. The last seat left wins.
    /// Returns `false`, having done nothing, if the game is over or the seat is out already.
    pub fn forfeit(&mut self, seat: Seat) -> bool {
        let Some(to_move) = self.to_move().filter(|_| self.is_playing(seat)) else { return false };
        self.forfeited[seat.index()] = true;
        let next = self.seat_after(seat);
        if self.seat_after(next) == next {
            self.status = Status::Won(next);
        } else if to_move == seat {
            self.status = Status::ToMove(next);
        }
        true
    }

    fn seat_after(&self, seat: Seat) -> Seat {
        let players = u32::from(self.players);
        let mut following = (1..players).map(|step| Seat((seat.0 + step) % players));
        following.find(|&next| self.is_playing(next)).unwrap_or(seat)
    }

    fn unless_full(&self, to_move: Seat) -> Status {
        let full = self.taken().count_ones() as usize == self.size() * self.size();
        if full { Status::Drawn } else { Status::ToMove(to_move) }
    }

    fn taken(&self) -> u128 {
        self.marks.iter().fold(0, |taken, marks| taken | marks)
    }

    fn bit(&self, (row, col): Cell) -> Option<u128> {
        (row < self.size() && col < self.size()).then(|| 1 << (row * self.size() + col))
    }

    fn cells_in(&self, bits: u128) -> impl Iterator<Item = Cell> + use<> {
        let size = self.size();
        let set = (0..size * size).filter(move |index| bits >> index & 1 == 1);
        set.map(move |index| (index / size, index % size))
    }

    fn line_of(&self, seat: Seat) -> Option<u128> {
        self.line_in(self.marks[seat.index()])
    }

    fn line_in(&self, marks: u128) -> Option<u128> {
        lines(self.size()).find(|&line| marks & line == line)
    }
}

/// The bits of each row, each column and both diagonals.
fn lines(size: usize) -> impl Iterator<Item = u128> {
    let line = move |first: usize, stride: usize| -> u128 {
        (0..size).map(|step| 1 << (first + step * stride)).sum()
    };
    let (top, left) = (line(0, 1), line(0, size));
    let straight = (0..size).flat_map(move |index| [top << (index * size), left << index]);
    straight.chain([line(0, size + 1), line(size - 1, size - 1)])
}
