//! A tournament's results as a person reads them: a table, then a sentence for each finding.

use std::{collections::BTreeSet, fmt};

use unicode_width::UnicodeWidthStr;

use super::{
    paired::PairedResult,
    results::{BotResult, Comparison, Results, WorstGame},
};
use crate::base::statistics::proportion;

/// The table of stats has a column for each bot, and is split so that it fits a terminal.
const STATS_COLUMNS: usize = 5;

/// [`Results`] as text.
pub(crate) struct Text<'a> {
    results: &'a Results,
    with_stats: bool,
}

impl Results {
    pub fn text(&self, with_stats: bool) -> Text<'_> {
        Text { results: self, with_stats }
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let results @ Results { game, games, seed, bots, .. } = self.results;
        let cut_short = if results.interrupted { " before it was interrupted" } else { "" };
        let each = if results.paired.is_some() { " for each version" } else { "" };
        writeln!(f, "{game}, seed {seed}: {}{each}{cut_short}\n", count_games(*games))?;
        write_table(f, bots)?;
        if self.with_stats {
            write_stats(f, bots)?;
        }
        write_worst_game(f, results)?;
        let verdicts: Vec<_> = match &results.paired {
            Some(paired) => paired_verdict(paired, results),
            None if results.in_groups => bots.iter().map(points).collect(),
            None => results.comparisons.iter().filter_map(|it| verdict(it, bots)).collect(),
        };
        bots.iter().flat_map(remarks).chain(verdicts).try_for_each(|line| write!(f, "\n{line}."))
    }
}

fn write_table(f: &mut fmt::Formatter<'_>, bots: &[BotResult]) -> fmt::Result {
    let width = bots.iter().map(|bot| bot.title.width()).fold(3, usize::max);
    writeln!(f, "{:width$}    wins   draws  losses  mean score (95 %)", "bot")?;
    for bot in bots {
        let BotResult { title, wins, draws, losses, mean_score, .. } = bot;
        let digits = digits(*mean_score);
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

fn write_stats(f: &mut fmt::Formatter<'_>, all: &[BotResult]) -> fmt::Result {
    let names = all.iter().map(|bot| &bot.stats.means).max_by_key(|means| means.len());
    let names = Vec::from_iter(names.into_iter().flatten().map(|(name, _)| name.replace('_', " ")));
    let reasons: BTreeSet<_> = all.iter().flat_map(|bot| bot.conduct.reasons()).collect();
    let refusals = reasons.iter().map(|reason| format!("refused as `{reason}`"));
    let labels = Vec::from_iter(names.iter().cloned().chain(refusals));
    let heading = "mean in a game";
    let width = labels.iter().map(String::len).fold(heading.len(), usize::max);
    let column = |bot: &BotResult| {
        let own = (0..names.len()).map(|line| bot.stats.means.get(line).map(|(_, mean)| *mean));
        let played = (bot.wins + bot.draws + bot.losses) as f64;
        let refused =
            |reason| (played > 0.0).then(|| bot.conduct.refused_as(reason) as f64 / played);
        let means = own.chain(reasons.iter().copied().map(refused));
        let cells = means.map(|mean| mean.map_or("-".into(), |it| format!("{it:.2}")));
        Vec::from_iter(std::iter::once(bot.title.clone()).chain(cells))
    };
    for bots in all.chunks(STATS_COLUMNS) {
        let columns = Vec::from_iter(bots.iter().map(column));
        for (line, label) in [heading].into_iter().chain(labels.iter().map(|it| &**it)).enumerate()
        {
            write!(f, "\n{label:width$}")?;
            for cells in &columns {
                let widest = cells.iter().map(|cell| cell.width()).fold(0, usize::max);
                write!(f, "   {}{}", " ".repeat(widest - cells[line].width()), cells[line])?;
            }
        }
        writeln!(f)?;
    }
    Ok(())
}

/// The first bot is taken to be the reader's. A path ends its line, so that it is easy to copy.
fn write_worst_game(f: &mut fmt::Formatter<'_>, results: &Results) -> fmt::Result {
    let Results { bots, paired, seed, .. } = results;
    let BotResult { title, conduct, worst_game, .. } = &bots[0];
    let replays = match (paired, worst_game) {
        _ if !conduct.started => return Ok(()),
        (Some(PairedResult { worst_game: Some(worst), .. }), _) => {
            let ([ours, theirs], old) = (worst.scores, &bots[1].title);
            let scores = format!("it scored {ours:.0} and {old} {theirs:.0}");
            writeln!(f, "\nThe worst game of {title} was game {}, where {scores}.", worst.game)?;
            Vec::from_iter(worst.replays.iter().flatten())
        }
        (_, Some(WorstGame { game, rank, score, won, forfeit, replay })) => {
            let result = match rank {
                _ if *forfeit => "forfeited".into(),
                _ if *won => "won".into(),
                _ if results.is_solo => "lost".into(),
                1 => "drew".into(),
                _ => format!("was ranked {rank}"),
            };
            let outcome = format!("it {result} with a score of {score}");
            writeln!(f, "\nThe worst game of {title} was game {game}, where {outcome}.")?;
            Vec::from_iter(replay)
        }
        _ => return Ok(()),
    };
    if replays.is_empty() {
        writeln!(f, "To save its replay, play again with --seed {seed} --replays DIR.")?;
    }
    replays.into_iter().try_for_each(|path| writeln!(f, "Replay: {path}"))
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

fn paired_verdict(paired: &PairedResult, results: &Results) -> Vec<String> {
    let Results { bots, games, interrupted, .. } = results;
    let PairedResult { means, difference, interval, differing_games, better, .. } = *paired;
    let [new, old] = [&bots[0].title, &bots[1].title];
    if !bots[..2].iter().all(|bot| bot.conduct.started) {
        return Vec::new();
    }
    if differing_games == 0 {
        return vec![format!("{new} and {old} did equally well in every game")];
    }
    let (scale, digits, unit) = match results.is_solo {
        true => (100.0, 1, "wins in 100 games"),
        false => (1.0, digits(means[1]), "points a game"),
    };
    let signed = |value: f64| format!("{:+.digits$}", value * scale);
    let share = match means[1] > 0.0 {
        true => format!(", or {:+.1} %", 100.0 * difference / means[1]),
        false => String::new(),
    };
    let range = interval.map(|ends| ends.map(signed));
    let range = range.map(|[low, high]| format!(" (95 % interval: {low} to {high})"));
    let size = format!("{} {unit}{}{share}", signed(difference), range.unwrap_or_default());
    let (games, percent) = (count_games(*games), paired.error_rate * 100.0);
    let verdict = match better {
        Some(bot) => format!(
            "{} is better. The test was sure after {games}, and calls equal bots different in at \
             most {percent:.0} % of runs",
            bots[bot].title
        ),
        None if *interrupted => "That could be luck".into(),
        None => format!(
            "That could be luck. They differed in {differing_games} of {games}; to see a smaller \
             difference, raise --games"
        ),
    };
    vec![format!("{new} against {old}: {size}"), verdict]
}

/// How many decimals a figure of this size is shown with.
fn digits(size: f64) -> usize {
    if size.abs() < 1000.0 { 2 } else { 0 }
}

fn count_games(games: usize) -> String {
    format!("{games} game{}", if games == 1 { "" } else { "s" })
}
