//! Tic-tac-toe in the console.

use std::{io, path::PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tenhertz_sdk::bots::tictactoe::Strategy;
use tenhertz_shared::tictactoe::{Board, Cell, Status};
use unicode_width::UnicodeWidthStr;

use super::{
    config::Config,
    console::{self, Console},
    random_seed,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file such as {"size": 3, "characters": ["X", "O", "W"]}, which are the defaults
    #[arg(value_name = "CONFIG.json")]
    config: Option<PathBuf>,

    /// The last character is a person too, not the computer
    #[arg(long)]
    humans: bool,

    /// The bot that plays the last character
    #[arg(long, value_name = "NAME", default_value = "random", value_parser = strategy())]
    #[arg(conflicts_with = "humans")]
    cpu: Strategy,

    /// Watch two heuristic bots play one 3x3 game
    #[arg(long, conflicts_with_all = ["config", "humans", "cpu"])]
    auto: bool,

    /// Decides who starts and what the computer plays [default: random]
    #[arg(long)]
    seed: Option<u64>,
}

fn strategy() -> impl TypedValueParser<Value = Strategy> {
    PossibleValuesParser::new(Strategy::ALL.iter().map(|&(name, _)| name)).map(|given| {
        Strategy::ALL.iter().find(|&&(name, _)| name == given).expect("it is a possible value").1
    })
}

pub(super) fn play(args: &Args, console: &mut Console) -> anyhow::Result<()> {
    let seed = args.seed.unwrap_or_else(random_seed);
    let Config { size, mut characters } = match &args.config {
        Some(path) => Config::load(path)?,
        None => Config::default(),
    };
    if args.auto {
        characters.truncate(2);
    }
    let last = characters.len() - 1;
    let players = characters.into_iter().enumerate().map(|(index, mark)| {
        let cpu = (index == last && !args.humans).then_some(args.cpu);
        Contestant { mark, wins: 0, bot: if args.auto { Some(Strategy::Heuristic) } else { cpu } }
    });
    let mut series = Series { players: players.collect(), chance: ChaCha8Rng::seed_from_u64(seed) };
    let empty = Board::new(size, series.players.len())?;

    if args.auto {
        writeln!(console, "seed: {seed}")?;
        series.watch(empty, console)?;
    } else {
        while series.play(empty, console)? {
            writeln!(console, "\nNext game.\n")?;
        }
    }
    Ok(())
}

struct Contestant {
    mark: String,
    wins: u32,
    /// `None` for a person.
    bot: Option<Strategy>,
}

struct Series {
    /// By seat.
    players: Vec<Contestant>,
    chance: ChaCha8Rng,
}

impl Series {
    /// Plays one game. Returns `false` if someone leaves before its end.
    fn play(&mut self, empty: Board, console: &mut Console) -> io::Result<bool> {
        let mut board = empty.with_random_starter(&mut self.chance);
        while let Some(seat) = board.to_move() {
            let mark = self.players[seat.index()].mark.clone();
            if let Some((row, col)) = self.play_bot(&mut board) {
                writeln!(console, "{mark}'s turn: the computer plays {},{}\n", row + 1, col + 1)?;
                continue;
            }
            writeln!(console, "{}{}", self.draw(&board), self.wins())?;
            let attempt = |answer: &str| {
                board.play(console::cell(answer)?).map(drop).map_err(|no| no.to_string())
            };
            if !console.ask(&format!("{mark}'s turn (row,col or exit): "), attempt)? {
                return Ok(false);
            }
        }
        if let Status::Won(winner) = board.status() {
            self.players[winner.index()].wins += 1;
        }
        writeln!(console, "{}{}\n{}", self.draw(&board), self.result(&board), self.wins())?;
        Ok(true)
    }

    /// Shows one game between bots.
    fn watch(&mut self, empty: Board, console: &mut Console) -> io::Result<()> {
        let mut board = empty.with_random_starter(&mut self.chance);
        while self.play_bot(&mut board).is_some() {
            write!(console, "\n{}", self.draw(&board))?;
        }
        writeln!(console, "\n{}", self.result(&board))
    }

    /// Plays the next move if it is a bot's.
    fn play_bot(&mut self, board: &mut Board) -> Option<Cell> {
        let cell = self.players[board.to_move()?.index()].bot?.choose(board, &mut self.chance)?;
        board.play(cell).expect("bots play free cells");
        Some(cell)
    }

    fn result(&self, board: &Board) -> String {
        match board.status() {
            Status::Won(winner) => format!("WINNER! {}", self.players[winner.index()].mark),
            _ => "DRAW!".into(),
        }
    }

    fn wins(&self) -> String {
        let each = self.players.iter().map(|player| {
            let kind = if player.bot.is_some() { " (computer)" } else { "" };
            format!("{}{kind} {}", player.mark, player.wins)
        });
        format!("Wins: {}", each.collect::<Vec<_>>().join(", "))
    }

    fn draw(&self, board: &Board) -> String {
        let widest = self.players.iter().map(|player| player.mark.width()).max();
        let width = widest.unwrap_or(1) + 2;
        let line = |label: &str, joint: &str, cell: &dyn Fn(usize) -> String| {
            let cells: Vec<_> = (0..board.size()).map(|col| centred(&cell(col), width)).collect();
            format!("{label:>2} {}", cells.join(joint)).trim_end().to_owned() + "\n"
        };
        let mark = |cell| board.owner(cell).map_or("", |seat| &self.players[seat.index()].mark);
        let row = |row: usize| line(&(row + 1).to_string(), "|", &|col| mark((row, col)).into());
        let rule = line("", "+", &|_| "-".repeat(width));
        let rows: Vec<_> = (0..board.size()).map(row).collect();
        line("", " ", &|col| (col + 1).to_string()) + &rows.join(&rule)
    }
}

/// Pads by columns on the screen, which for an emoji or an accent are not its characters.
fn centred(text: &str, width: usize) -> String {
    let spare = width.saturating_sub(text.width());
    " ".repeat(spare / 2) + text + &" ".repeat(spare.div_ceil(2))
}
