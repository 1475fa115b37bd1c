//! Lays out the summary of a match in a screen or two, however many played.

use std::{cmp::Reverse, iter::once};

use anyhow::anyhow;
use tenhertz_shared::{game::Seat, wire::Standing};

use crate::{
    base::near,
    cli::table::align,
    replay::{Lead, Summary},
};

const LEADS_MAX: usize = 6;
const STANDINGS_MAX: usize = 12;
/// Of figures, besides their labels.
const COLUMNS_MAX: usize = 8;
/// The characters that the names above those columns share.
const HEADINGS_CHARS: usize = 80;
const NAME_CHARS_MAX: usize = 40;
const MOMENT_CHARS_MAX: usize = 200;

/// The text. A `player` who is named is among those shown.
pub(super) fn tell(summary: &Summary, player: Option<&str>) -> anyhow::Result<String> {
    let standings = &summary.verified.end.standings;
    if let Some(name) = player.filter(|name| standings.iter().all(|it| it.name != *name)) {
        let known = standings.iter().map(name_of);
        return Err(anyhow!(near::unknown("player", name, known)));
    }
    let sections = [
        Some(opening(summary)),
        leads(summary),
        moments(summary, player),
        Some(final_standings(standings, player)),
        figures(summary, player),
    ];
    Ok(sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
}

fn opening(Summary { verified, .. }: &Summary) -> String {
    let mut by_seat: Vec<_> = verified.end.standings.iter().collect();
    by_seat.sort_by_key(|standing| standing.seat);
    let players = match by_seat.len() {
        1..=COLUMNS_MAX => by_seat.into_iter().map(name_of).collect::<Vec<_>>().join(", "),
        count => format!("{count} players"),
    };
    let (game, variant, ticks) = (verified.game, &verified.variant, verified.ticks);
    format!("{game} ({variant}), {ticks} ticks: {players}")
}

/// There is nothing to tell if no one was ahead until the last tick, as in a game of moves.
fn leads(Summary { leads, verified, .. }: &Summary) -> Option<String> {
    let (last, earlier) = leads.split_last()?;
    if earlier.is_empty() && last.from == last.to {
        return None;
    }
    let mut shown: Vec<_> = earlier.iter().collect();
    shown.sort_by_key(|lead| Reverse(lead.to - lead.from));
    shown.truncate(LEADS_MAX - 1);
    shown.sort_by_key(|lead| lead.from);
    let title = match earlier.len() {
        0 => "The lead never changed".into(),
        1 => "The lead changed once".into(),
        changes @ ..LEADS_MAX => format!("The lead changed {changes} times"),
        changes => format!("The lead changed {changes} times; the longest leads, and the last"),
    };
    let row = |&Lead { seat, from, to, margin }: &Lead| {
        let leader = verified.end.standings.iter().find(|standing| standing.seat == seat);
        let name = leader.map(name_of).unwrap_or_default();
        vec![format!("ticks {from} to {to}"), format!("{name} led by up to {margin}")]
    };
    Some(section(&title, shown.into_iter().chain([last]).map(row), &[]))
}

fn moments(Summary { moments, all_moments, .. }: &Summary, player: Option<&str>) -> Option<String> {
    let whose = player.map(|name| format!(" of {}", plain(name, NAME_CHARS_MAX)));
    let share =
        (moments.len() < *all_moments).then(|| format!(" ({} of {all_moments})", moments.len()));
    let title = format!("Moments{}{}", whose.unwrap_or_default(), share.unwrap_or_default());
    let rows = moments
        .iter()
        .map(|(tick, moment)| vec![format!("tick {tick}"), plain(&moment.text, MOMENT_CHARS_MAX)]);
    (!moments.is_empty()).then(|| section(&title, rows, &[]))
}

fn final_standings(standings: &[Standing], player: Option<&str>) -> String {
    let shown = choose(standings, player, STANDINGS_MAX);
    let title = match (shown.len(), standings.len()) {
        (few, all) if few < all => {
            format!("Standings ({few} of {all}; --player NAME shows another)")
        }
        _ => "Standings".into(),
    };
    let row = |it: &Standing| {
        let remark = if it.forfeit {
            "forfeited"
        } else if it.won {
            "won"
        } else {
            ""
        };
        vec![format!("{}.", it.rank), name_of(it), it.score.to_string(), remark.into()]
    };
    section(&title, shown.into_iter().map(row), &[0, 2])
}

/// A column for each player. If they do not all fit, the last column is the mean of all.
fn figures(summary: &Summary, player: Option<&str>) -> Option<String> {
    let standings = &summary.verified.end.standings;
    let has_mean = standings.len() > COLUMNS_MAX;
    let shown = choose(standings, player, COLUMNS_MAX - usize::from(has_mean));
    let row = |label: String, of: &dyn Fn(Seat) -> Option<i64>| -> Vec<String> {
        let cells =
            shown.iter().map(|it| of(it.seat).map_or("-".into(), |value| value.to_string()));
        let all: Vec<_> = standings.iter().filter_map(|it| of(it.seat)).collect();
        let mean = all.iter().map(|&value| value as f64).sum::<f64>() / all.len().max(1) as f64;
        once(label).chain(cells).chain(has_mean.then(|| format!("{mean:.1}"))).collect()
    };

    let mut rows = Vec::new();
    for (tick, placings) in &summary.checkpoints {
        let score = |seat| placings.iter().find(|it| it.seat == seat).map(|it| it.score);
        rows.push(row(format!("score at tick {tick}"), &score));
    }
    let stats = &summary.verified.stats;
    for (index, stat) in stats.first().into_iter().flatten().enumerate() {
        let value = |seat: Seat| stats[seat.index()].get(index).map(|stat| stat.value);
        rows.push(row(stat.name.replace('_', " "), &value));
    }
    for (reason, counts) in &summary.refusals {
        let count = |seat| Some(counts.get(&seat).copied().unwrap_or(0));
        rows.push(row(format!("refused: {reason}"), &count));
    }
    if rows.is_empty() || shown.is_empty() {
        return None;
    }
    let chars = (HEADINGS_CHARS / (shown.len() + usize::from(has_mean))).min(NAME_CHARS_MAX);
    let names = shown.iter().map(|standing| plain(&standing.name, chars));
    let mean = has_mean.then(|| "mean".into());
    let heading = once(String::new()).chain(names).chain(mean).collect();
    Some(section("Figures", once(heading).chain(rows), &Vec::from_iter(1..=COLUMNS_MAX)))
}

/// At most `most` of the standings, in their order: the named `player`, the last and the best.
fn choose<'a>(standings: &'a [Standing], player: Option<&str>, most: usize) -> Vec<&'a Standing> {
    let mut chosen: Vec<_> = standings.iter().enumerate().collect();
    chosen.sort_by_key(|&(index, it)| (player != Some(&it.name), index + 1 != standings.len()));
    chosen.truncate(most);
    chosen.sort_by_key(|&(index, _)| index);
    chosen.into_iter().map(|(_, standing)| standing).collect()
}

/// A title above an indented table, whose `numbers` are the columns to align on the right.
fn section(title: &str, rows: impl Iterator<Item = Vec<String>>, numbers: &[usize]) -> String {
    let table = align(&rows.collect::<Vec<_>>(), numbers);
    format!("{title}\n  {}", table.replace('\n', "\n  "))
}

fn name_of(standing: &Standing) -> String {
    plain(&standing.name, NAME_CHARS_MAX)
}

/// Text from the file, with escapes for whatever a terminal would act on. If it has more than
/// `most` characters it loses its middle, since names often differ only in their ends.
fn plain(text: &str, most: usize) -> String {
    let chars: Vec<char> = text.escape_debug().collect();
    if chars.len() <= most {
        return chars.into_iter().collect();
    }
    let (start, end) = (&chars[..(most - 1) / 2], &chars[chars.len() - most / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}
