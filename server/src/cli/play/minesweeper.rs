//! Minesweeper in the console. It draws from the library's events alone, as any front end can.

use std::fmt;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tenhertz_shared::{
    game::Refusal,
    minesweeper::{Cell, Content, Event, FirstClick, Grid, Layout, Options},
};

use super::{
    console::{self, Console},
    random_seed,
};

const CLOSED: char = '#';
const FLAG: char = 'F';

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Args {
    /// Up to 100 [default: the columns, or 9]
    #[arg(long)]
    rows: Option<i64>,

    /// Up to 100 [default: the rows, or 9]
    #[arg(long)]
    cols: Option<i64>,

    /// [default: 10 or, if a size is given, one fewer than the rows]
    #[arg(long)]
    mines: Option<i64>,

    /// What the first cell opened is sure to be: anything, no mine, or empty [default: safe]
    #[arg(long, value_name = "RULE", value_parser = first_click())]
    first_click: Option<FirstClick>,

    /// Decides where the mines are [default: random]
    #[arg(long)]
    seed: Option<u64>,
}

fn first_click() -> impl TypedValueParser<Value = FirstClick> {
    PossibleValuesParser::new(["any", "safe", "opening"])
        .try_map(|name| serde_json::from_value(name.into()))
}

pub(super) fn play(args: &Args, console: &mut Console) -> anyhow::Result<()> {
    let mut options = Options::default();
    (options.rows, options.cols, options.mines) = (args.rows, args.cols, args.mines);
    options.first_click = args.first_click;
    let (layout, seed) = (options.layout()?, args.seed.unwrap_or_else(random_seed));

    let mut screen = Screen { layout, cells: Vec::new(), won: None };
    let mut grid = Grid::new(layout, seed, &mut |event| screen.update(event));
    while screen.won.is_none() {
        let flags = screen.cells.iter().filter(|&&shown| shown == FLAG).count();
        writeln!(console, "{screen}Mines: {}, flags: {flags}", layout.mines())?;
        let attempt = |answer: &str| {
            let flag = answer.strip_prefix("flag").or(answer.strip_prefix('f'));
            let cell = console::cell(flag.unwrap_or(answer))?;
            screen.click(&mut grid, cell, flag.is_some()).map_err(|no| no.to_string())
        };
        if !console.ask("Open row,col, flag or unflag with f row,col, or exit: ", attempt)? {
            return Ok(());
        }
    }
    let verdict = if screen.won == Some(true) { "You won!" } else { "You lost: that was a mine." };
    Ok(writeln!(console, "{screen}{verdict}\nCells opened: {}, seed: {seed}", grid.opened())?)
}

struct Screen {
    layout: Layout,
    /// Row by row.
    cells: Vec<char>,
    won: Option<bool>,
}

impl Screen {
    fn click(&mut self, grid: &mut Grid, cell: Cell, flag: bool) -> Result<(), Refusal> {
        let is_flagged = self.layout.index(cell).is_some_and(|index| self.cells[index] == FLAG);
        let mut update = |event| self.update(event);
        if flag {
            grid.set_flag(cell, !is_flagged, &mut update)
        } else {
            grid.open(cell, &mut update).map(drop)
        }
    }

    fn update(&mut self, event: Event) {
        let ((row, col), shown) = match event {
            Event::CellAdded(_) => return self.cells.push(CLOSED),
            Event::CellOpened(cell, Content::Empty) => (cell, '.'),
            Event::CellOpened(cell, content) => (cell, content.symbol()),
            Event::CellFlagged(cell, flagged) => (cell, if flagged { FLAG } else { CLOSED }),
            Event::GameOver { won } => return self.won = Some(won),
            _ => return,
        };
        self.cells[row * self.layout.cols() + col] = shown;
    }
}

impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.layout.cols().to_string().len() + 1;
        write!(f, "    ")?;
        (1..=self.layout.cols()).try_for_each(|col| write!(f, "{col:>width$}"))?;
        for (row, cells) in (1..).zip(self.cells.chunks(self.layout.cols())) {
            write!(f, "\n{row:>3} ")?;
            cells.iter().try_for_each(|shown| write!(f, "{shown:>width$}"))?;
        }
        writeln!(f)
    }
}
