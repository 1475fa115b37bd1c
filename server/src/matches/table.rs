//! A tournament's results as a person reads them: a table, then a sentence for each finding.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::results::{BotResult, Comparison, Results};
use crate::base::statistics::proportion;

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { game, games, seed, bots, .. } = self;
        let cut_short = if self.interrupted { " before it was interrupted" } else { "" };
        writeln!(f, "{game}, seed {seed}: {}{cut_short}\n", count_games(*games))?;
        write_table(f, bots)?;
        let verdicts: Vec<_> = match self.in_groups {
            true => bots.iter().map(points).collect(),
            false => self.comparisons.iter().filter_map(|it| verdict(it, bots)).collect(),
        };
        bots.iter().flat_map(remarks).chain(verdicts).try_for_each(|line| write!(f, "\n{line}."))
    }
}

fn write_table(f: &mut fmt::Formatter<'_>, bots: &[BotResult]) -> fmt::Result {
    let width = bots.iter().map(|bot| bot.title.width()).fold(3, usize::max);
    writeln!(f, "{:width$}    wins   draws  losses  mean score (95 %)", "bot")?;
    for bot in bots {
        let BotResult { title, wins, draws, losses, mean_score, .. } = bot;
        let digits = if mean_score.abs() < 1000.0 { 2 } else { 0 };
        let padding = " ".repeat(width - title.width());
        write!(f, "{title}{padding} {wins:7} {draws:7} {losses:7}  {mean_score:10.digits$}")?;
        if let Some([_, high]) = bot.mean_score_interval {
            write!(f, " ± {:.digits$}", high - mean_score)?;
        }
        if bot.forfeits > 0 {
            write!(f, "  ({} forfeited)", bot.forfeits)?;
        }
        writeln!(f)?;
    }
    Ok(())
}

/// What a bot's row does not show: what went wrong, and its fuel.
fn remarks(bot: &BotResult) -> impl Iterator<Item = String> {
    let never_started = bot.forfeits > 0 && !bot.conduct.started;
    let absence = never_started.then(|| "never started, so it is not compared".to_owned());
    let fuel = bot.fuel.as_ref().map(ToString::to_string);
    absence
        .into_iter()
        .chain(bot.conduct.mistakes())
        .chain(fuel)
        .map(|what| format!("{} {what}", bot.title))
}

fn points(BotResult { title, points, points_interval: [low, high], .. }: &BotResult) -> String {
    format!("{title} has {points:.3} points (95 % interval: {low:.2} to {high:.2})")
}

fn verdict(comparison: &Comparison, all: &[BotResult]) -> Option<String> {
    let Comparison { mut bots, mut ahead, significant, both_forfeited, games, .. } = *comparison;
    if bots.iter().any(|&index| !all[index].conduct.started) {
        return None;
    }
    if ahead[1] > ahead[0] {
        bots.reverse();
        ahead.reverse();
    }
    let ([leader, other], [won, lost]) = (bots.map(|index| &all[index].title), ahead);
    Some(if won > lost {
        let [low, high] = proportion(won, won + lost).map(|share| share * 100.0);
        let verdict = if significant { "the difference is real" } else { "that could be luck" };
        format!(
            "{leader} beat {other} {won} to {lost} (95 % interval: {low:.0} to {high:.0} %): {verdict}"
        )
    } else if won > 0 {
        format!("{leader} and {other} are tied at {won} to {lost}")
    } else if both_forfeited == 0 {
        format!("{leader} and {other} finished level in every game")
    } else {
        format!("{leader} and {other} both forfeited {both_forfeited} of {}", count_games(games))
    })
}

fn count_games(games: usize) -> String {
    format!("{games} game{}", if games == 1 { "" } else { "s" })
}
