//! The admin commands for stages, and `say`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Context;
use jiff::{Timestamp, ZonedDateTime, civil};
use serde::Deserialize;
use serde_json::json;

use super::{Client, files};
use crate::{cli::table::table, contest::stages::Definition, storage::StageState};

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Set up a stage, such as heats or a final; until it starts, this can be given again
    Stage(Box<Definition>),
    /// List the stages, or show one's standings
    Stages { name: Option<String> },
    /// Start a stage
    Start { name: String },
    /// Start no more rounds until `resume`; the round in play still counts
    Pause { name: Option<String> },
    /// Let a paused stage go on
    Resume { name: Option<String> },
    /// End a stage early, with the rounds that are stored
    Finish { name: String },
    /// Show a line on the projector and on /me, and send it to the bots
    Say { text: String },
    /// Print a stage's grades as CSV, a row for each person
    Grades {
        stage: String,
        /// Write to this file
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

/// What the routes say of a stage.
#[derive(Deserialize)]
struct Report {
    stage: String,
    game: String,
    state: StageState,
    rounds: u32,
    played: u32,
    at_ms: Option<i64>,
    #[serde(default)]
    standings: Vec<Standing>,
    changed: Option<bool>,
    people_left_out: Option<usize>,
}

#[derive(Deserialize)]
struct Standing {
    rank: Option<u32>,
    name: String,
    points: f64,
    interval: [f64; 2],
    mean_score: f64,
    played: u32,
    absent: u32,
}

#[derive(Deserialize)]
struct List {
    stages: Vec<Report>,
}

/// Returns what to print.
pub(super) fn run(client: &Client, action: Action) -> anyhow::Result<Option<String>> {
    let order = |order, name: Option<String>| -> anyhow::Result<_> {
        let report: Report = client.post(order, &json!({ "name": name }))?;
        let already = if report.changed == Some(false) { "already " } else { "" };
        Ok(format!("{} is {already}{}", report.stage, report.progress()))
    };
    let show = |name: &str| client.json::<Report>(client.download("stage", [("stage", name)])?);
    Ok(Some(match action {
        Action::Stage(definition) => define(client, *definition)?,
        Action::Stages { name: None } => list(&client.get::<List>("stages")?.stages),
        Action::Stages { name: Some(name) } => standings(&show(&name)?),
        Action::Start { name } => order("start", Some(name))?,
        Action::Pause { name } => order("pause", name)?,
        Action::Resume { name } => order("resume", name)?,
        Action::Finish { name } => order("finish", Some(name))?,
        Action::Say { text } => {
            client.post::<serde::de::IgnoredAny>("say", &json!({ "text": text }))?;
            "announced".into()
        }
        Action::Grades { stage, output } => {
            let report = show(&stage)?;
            files::export(client.download("grades", [("stage", &*stage)])?, output.as_deref())?;
            if report.state != StageState::Finished {
                writeln!(io::stderr(), "note: {} is still {}", report.stage, report.progress())?;
            }
            if let Some(count @ 1..) = report.people_left_out {
                let why = "have no row, because their teams are not entrants";
                writeln!(io::stderr(), "note: {count} of the people on the roster {why}")?;
            }
            return Ok(output.map(|path| format!("wrote {}", path.display())));
        }
    }))
}

impl Report {
    fn progress(&self) -> String {
        format!("{}, with {} of {} rounds played", self.state, self.played, self.rounds)
    }

    /// When it starts by itself, in this computer's time zone.
    fn start_time(&self) -> Option<String> {
        let time = Timestamp::from_millisecond(self.at_ms?).ok()?;
        let time = time.to_zoned_datetime(jiff::tz::TimeZone::system());
        (self.state == StageState::Held).then(|| time.strftime("%F %T %Z (UTC%:z)").to_string())
    }
}

fn define(client: &Client, mut definition: Definition) -> anyhow::Result<String> {
    definition.at =
        definition.at.map(|text| exact_time(&text, &ZonedDateTime::now())).transpose()?;
    let report: Report = client.post("stage", &json!(definition))?;
    let Report { stage, game, rounds, standings, .. } = &report;
    let names: Vec<_> = standings.iter().map(|entrant| entrant.name.as_str()).collect();
    let entrants = match (names.len(), definition.top) {
        (0, _) if definition.hosted => {
            "the accounts that have handed in a bot when it starts".into()
        }
        (0, _) => "the accounts that are connected when it starts".into(),
        (count, Some(top)) if count > top as usize => {
            format!("{count} entrants, because of a tie for place {top}: {}", names.join(", "))
        }
        (count, _) => format!("{count} entrants: {}", names.join(", ")),
    };
    let start = match report.start_time() {
        Some(time) => format!("It starts by itself at {time}"),
        None => format!("To start it: tenhertz admin start {stage}"),
    };
    Ok(format!("{stage} is {rounds} rounds of {game}, for {entrants}\n{start}"))
}

/// `text` in RFC 3339. Without an offset it is in the time zone of `now`, and without a date it is
/// today.
fn exact_time(text: &str, now: &ZonedDateTime) -> anyhow::Result<String> {
    let text = text.trim();
    if let Ok(exact) = text.parse::<Timestamp>() {
        return Ok(exact.to_string());
    }
    let today = |_| civil::Time::strptime("%H:%M", text).map(|time| now.date().to_datetime(time));
    let local = text.parse::<civil::DateTime>().or_else(today).ok().with_context(|| {
        format!("{text:?} is not a time; write it as 18:00, or as \"2027-03-01 18:00\"")
    })?;
    let zoned =
        now.time_zone().to_ambiguous_zoned_datetime(local).unambiguous().ok().with_context(
            || format!("the clocks change at {text}; add its offset from UTC, as in 02:30+01:00"),
        )?;
    Ok(zoned.timestamp().display_with_offset(zoned.offset()).to_string())
}

fn list(stages: &[Report]) -> String {
    let row = |it: &Report| {
        let (played, at) = (format!("{} of {}", it.played, it.rounds), it.start_time());
        [it.stage.clone(), it.game.clone(), it.state.to_string(), played, at.unwrap_or_default()]
    };
    table(["STAGE", "GAME", "STATE", "ROUNDS", "STARTS"], stages.iter().map(row))
}

fn standings(report: &Report) -> String {
    let row = |it: &Standing| {
        [
            it.rank.map_or("void".into(), |rank| rank.to_string()),
            it.name.clone(),
            format!("{:.3}", it.points),
            format!("{:.2} to {:.2}", it.interval[0], it.interval[1]),
            format!("{:.0}", it.mean_score),
            it.played.to_string(),
            it.absent.to_string(),
        ]
    };
    let header = ["RANK", "NAME", "POINTS", "95 % INTERVAL", "MEAN SCORE", "PLAYED", "ABSENT"];
    let table = table(header, report.standings.iter().map(row));
    format!("{} is {}\n{table}", report.stage, report.progress())
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn a_local_time_gets_its_offset_unless_the_clocks_change_then() {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let now = "2027-03-01T08:00:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(zone);
        let exact = |text| exact_time(text, &now).map_err(|error| error.to_string());
        assert_eq!(exact("18:00").unwrap(), "2027-03-01T18:00:00+01:00");
        assert_eq!(exact(" 2027-07-01 09:30 ").unwrap(), "2027-07-01T09:30:00+02:00");
        assert_eq!(exact("2027-07-01T09:30:00-04:00").unwrap(), "2027-07-01T13:30:00Z");
        assert!(exact("2027-10-31 02:30").unwrap_err().starts_with("the clocks change"));
        for bad in ["", "6pm", "01/02/2027 18:00", "25:00"] {
            assert!(exact(bad).unwrap_err().contains("is not a time"), "{bad}");
        }
    }
}
