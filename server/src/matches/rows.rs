//! The results of single games, as JSON and CSV have them.

use std::{collections::BTreeSet, io};

use serde::Serialize;
use tenhertz_shared::game::Seat;

use super::{conduct::Conduct, results::Results, stats::Stats};
use crate::base::spreadsheet::inert;

/// Rows are held in memory until the end, at about half a kilobyte for each player.
pub(crate) const PLAYER_ROWS_MAX: usize = 200_000;

const FIRST_COLUMNS: [&str; 8] =
    ["game", "group", "seat", "bot", "rank", "score", "won", "forfeit"];

#[derive(Serialize)]
pub(super) struct GameRow {
    /// From 1.
    pub game: usize,
    /// Group by group, and the best of each first.
    pub players: Vec<PlayerRow>,
}

#[derive(Default, Serialize)]
pub(super) struct PlayerRow {
    /// An index into the list of bots.
    pub bot: usize,
    /// Which of the game's matches it played in, from 1.
    pub group: usize,
    pub seat: Seat,
    pub rank: u32,
    pub score: i64,
    pub won: bool,
    pub forfeit: bool,
    pub stats: Stats,
    #[serde(flatten)]
    pub conduct: Conduct,
    /// The file, if one was saved.
    pub replay: Option<String>,
}

impl GameRow {
    /// The players of each match.
    pub fn groups(&self) -> impl Iterator<Item = &[PlayerRow]> {
        self.players.chunk_by(|one, next| one.group == next.group)
    }
}

impl Results {
    /// Writes a line for each player of each row.
    pub fn write_csv(&self, file: impl io::Write) -> csv::Result<()> {
        let mut lines =
            self.rows.iter().flat_map(|row| row.players.iter().map(|it| (row.game, it))).peekable();
        let stats = lines.peek().map_or(&[][..], |(_, player)| &player.stats.0);
        let reasons: BTreeSet<_> = self.bots.iter().flat_map(|bot| bot.conduct.reasons()).collect();

        let mut header = Vec::from(FIRST_COLUMNS.map(String::from));
        header.extend(stats.iter().map(|stat| stat.name.into()));
        header.push("actions".into());
        header.extend(reasons.iter().map(|reason| format!("refused_{reason}")));
        header.push("replay".into());
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        writer.write_record(header)?;

        for (game, player) in lines {
            let PlayerRow { bot, group, seat, rank, score, won, forfeit, conduct, .. } = player;
            writer.serialize((
                (game, group, seat, inert(&self.bots[*bot].title), rank, score, won, forfeit),
                Vec::from_iter(player.stats.0.iter().map(|stat| stat.value)),
                conduct.actions,
                Vec::from_iter(reasons.iter().map(|reason| conduct.refused_as(reason))),
                player.replay.as_deref().map(inert),
            ))?;
        }
        Ok(writer.flush()?)
    }
}
