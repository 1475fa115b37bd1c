//! Puts a move into words, and says if it decided anything.

use super::{Board, Cell, MARKS, miss::Miss};
use crate::game::Moment;

/// The move that led from the board `before` to the board `after`, if there was one.
pub(super) fn describe(before: &Board, after: &Board, names: &[String]) -> Option<Moment> {
    let (cell, seat) = before.free_cells().find_map(|cell| Some((cell, after.owner(cell)?)))?;
    let ways_to_win = after.free_cells().filter(|&free| after.would_win(seat, free)).count();
    let (kind, remark) = match after.to_move().and_then(|next| Miss::of(before, seat, cell, next)) {
        Some(Miss::Win(at)) => ("missed_win", format!(" and missed the win at {}", place(at))),
        Some(Miss::Block(next, at)) => {
            ("missed_block", format!(" and did not block {} at {}", names[next.index()], place(at)))
        }
        None if before.would_win(seat, cell) => ("line", " and completed a line".into()),
        None if ways_to_win > 1 => ("fork", " and had two ways to win".into()),
        None => ("mark", String::new()),
    };
    let (name, mark) = (&names[seat.index()], MARKS[seat.index()]);
    // The later a move, the more it matters.
    let weight = -(after.free_cells().count() as i64);
    Some(Moment::new(
        kind,
        weight,
        &[seat],
        format!("{name} put {mark} at {}{remark}", place(cell)),
    ))
}

fn place((row, col): Cell) -> String {
    format!("row {row}, column {col}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Seat;

    #[test]
    fn a_move_is_told_with_what_it_decided() {
        let names = ["ada".to_owned(), "bob".to_owned()];
        for (rows, cell, remark) in [
            (["...", "...", "..."], (1, 1), ""),
            (["XX.", "OO.", "..."], (0, 2), " and completed a line"),
            (["XX.", "OO.", "..."], (2, 2), " and missed the win at row 0, column 2"),
            (["X..", "OO.", "..X"], (0, 2), " and did not block bob at row 1, column 2"),
            (["X..", "OO.", "..X"], (1, 2), ""),
            (["X.O", ".O.", "..X"], (2, 0), " and had two ways to win"),
            (["O.X", ".X.", "O.O"], (1, 0), ""),
        ] {
            let before = Board::from_rows(&rows, 2, Seat(0)).unwrap();
            let mut after = before;
            assert_eq!(describe(&before, &after, &names), None);
            after.play(cell).unwrap();
            let told = describe(&before, &after, &names).unwrap().text;
            assert_eq!(told, format!("ada put X at {}{remark}", place(cell)), "{rows:?}");
        }
    }
}
