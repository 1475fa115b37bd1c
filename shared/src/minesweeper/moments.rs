//! Puts into words the moves that began and ended a game, and those that opened much of the board.

use super::{Cell, Content, Cover, Grid, State};
use crate::game::{Moment, Seat};

/// The cells that a move must open to be worth telling.
const MANY_CELLS: usize = 10;

/// The move by which the player `name` made the grid `before` into the grid `after`.
pub(super) fn describe(before: &Grid, after: &Grid, name: &str) -> Option<Moment> {
    let layout = after.layout();
    let opened = after.opened() - before.opened();
    let progress = format!("{} of {}", after.opened(), layout.cells().count() - layout.mines());
    let (kind, text) = if let Some(mine) = after.exploded() {
        let proof =
            proof(before, mine).map(|at| format!("; the number at {} proved it", place(at)));
        ("mine", format!("{name} opened a mine at {}{}", place(mine), proof.unwrap_or_default()))
    } else if after.state() == State::Won {
        ("cleared", format!("{name} cleared the board"))
    } else if opened >= MANY_CELLS {
        ("opening", format!("{name} opened {opened} cells, which made {progress}"))
    } else if opened > 0 && before.opened() == 0 {
        ("first_move", format!("{name} began by opening {progress} safe cells"))
    } else {
        return None;
    };
    Some(Moment::new(kind, opened as i64, &[Seat(0)], text))
}

/// An open cell beside `mine` whose number is that of all the covered cells around it.
fn proof(grid: &Grid, mine: Cell) -> Option<Cell> {
    let layout = grid.layout();
    let open = |cell| grid.get(cell).filter(|square| square.cover == Cover::Open);
    layout.neighbours(mine).find(|&cell| {
        let covered = layout.neighbours(cell).filter(|&near| open(near).is_none()).count();
        open(cell).is_some_and(|square| square.content == Content::Count(covered as u8))
    })
}

fn place((row, col): Cell) -> String {
    format!("row {row}, column {col}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::minesweeper::{FirstClick, Layout};

    /// What is told of each of `cols`, opened in turn in the one row `1*11*1`.
    fn told(cols: &[usize]) -> Vec<String> {
        let layout = Layout::new(1, 6, 2, FirstClick::Any).unwrap();
        let symbols =
            |grid: &Grid| String::from_iter(grid.iter().map(|(_, it)| it.content.symbol()));
        let mut grids = (0..).map(|seed| Grid::new(layout, seed, &mut |_| {}));
        let mut grid = grids.find(|grid| symbols(grid) == "1*11*1").unwrap();
        let open = |&col: &usize| {
            let before = grid.clone();
            grid.open((0, col), &mut |_| {}).unwrap();
            Some(describe(&before, &grid, "ada")?.text)
        };
        cols.iter().filter_map(open).collect()
    }

    #[test]
    fn the_first_and_last_moves_are_told_with_any_number_that_proved_a_mine() {
        let first = "ada began by opening 1 of 4 safe cells";
        let mine = "ada opened a mine at row 0, column 1";
        assert_eq!(told(&[0, 2, 3, 5]), [first, "ada cleared the board"]);
        assert_eq!(told(&[2, 1]), [first, mine]);
        assert_eq!(told(&[2, 3, 1])[1], format!("{mine}; the number at row 0, column 2 proved it"));
    }
}
