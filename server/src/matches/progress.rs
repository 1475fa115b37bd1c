//! What a tournament says on standard error while it runs.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::Path,
    sync::Once,
};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::{Contender, Tournament, runner::Incident};

/// A bot that fails mostly fails in the same way, so only its first few forfeits are shown, and its
/// first few different mistakes.
const INCIDENTS_SHOWN: usize = 3;

/// Any thread may tell it of a game. The bar appears only on a terminal.
pub(crate) struct Terminal {
    bar: ProgressBar,
    /// By bot, with all its copies.
    bots: Vec<Mutex<Shown>>,
    replay_renamed: Once,
}

/// What has been said of one bot.
struct Shown {
    title: String,
    forfeits: usize,
    mistakes: BTreeSet<String>,
}

impl Terminal {
    pub fn new(
        Tournament { schedule, contenders, .. }: &Tournament,
        shared_with_bots: bool,
    ) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} games, {eta} left");
        let bar = match shared_with_bots {
            true => ProgressBar::hidden(),
            false => ProgressBar::new(schedule.games as u64),
        };
        bar.set_style(style.expect("the template is valid"));
        bar.tick();
        let titles = Contender::titles(contenders);
        let bots =
            titles.map(|title| Shown { title, forfeits: 0, mistakes: BTreeSet::new() }.into());
        Self { bar, bots: bots.collect(), replay_renamed: Once::new() }
    }

    pub fn finish(self) {
        self.bar.finish_and_clear();
    }

    pub(super) fn finished_game(&self) {
        self.bar.inc(1);
    }

    pub(super) fn incident(&self, game: usize, bot: usize, incident: Incident) {
        let (game, Shown { title, forfeits, mistakes }) = (game + 1, &mut *self.bots[bot].lock());
        match incident {
            Incident::Forfeit(fault) => {
                *forfeits += 1;
                if *forfeits <= INCIDENTS_SHOWN {
                    self.say(format!("game {game}: \"{title}\" forfeits: it {fault}"));
                } else if *forfeits == INCIDENTS_SHOWN + 1 {
                    self.say(format!("\"{title}\" has forfeited again; no more are shown"));
                }
            }
            Incident::Mistake(error) => {
                if mistakes.len() < INCIDENTS_SHOWN && mistakes.insert(error.into()) {
                    let error = error.replace(char::is_control, "\u{fffd}");
                    self.say(format!("game {game}: \"{title}\" was told: {error}"));
                }
            }
        }
    }

    /// A replay was saved at `path`, because another game's has its usual name.
    pub(super) fn replay_renamed(&self, path: &Path) {
        self.replay_renamed.call_once(|| {
            let path = path.display();
            self.say(format!(
                "note: an earlier run's replays are kept; this run's are like {path}"
            ));
        });
    }

    pub(super) fn replay_lost(&self, game: usize) {
        self.say(format!("game {}: its replay is too large to be saved", game + 1));
    }

    fn say(&self, line: String) {
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }
}
