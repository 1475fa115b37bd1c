//! Checks what the admin asks for in a new stage, and finds its entrants.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenhertz_shared::{game::Plan, wire::Join};
use tracing::info;

use super::Stages;
use crate::{
    base::{near, now_ms},
    engine::JoinRequest,
    games::Games,
    ladder,
    matches::draw::GroupSize,
    net::HttpError,
    protocol::parse,
    storage::{Entrant, RankBy, Stage, StageState},
};

const LONGEST_NAME: usize = 32;
const MOST_ROUNDS: u32 = 1000;
const MOST_ENTRANTS: usize = 1000;
/// Standings are worked out from every result whenever they are asked for.
const MOST_RESULTS: usize = 100_000;
const USUAL_WORLD_SEATS: u32 = 8;

/// The arguments of `admin stage`, and the body of its route.
#[derive(Default, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Definition {
    /// Such as heats or final
    pub name: String,
    /// How many rounds each entrant plays
    #[arg(long, value_name = "N")]
    pub rounds: u32,
    /// [default: rogue]
    #[arg(long)]
    pub game: Option<String>,
    /// The game's options, as in `join`
    #[arg(long, value_name = "JSON", value_parser = |text: &str| text.parse::<Value>())]
    pub options: Option<Value>,
    /// The most players in one rogue match [default: 8, or as few as can play with --against]
    #[arg(long, value_name = "N")]
    pub seats: Option<u32>,
    /// Accounts or teams [default: the roster's teams, or with no roster the accounts that are
    /// connected at the start, or have handed in a bot]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub entrants: Option<Vec<String>>,
    /// Take the entrants from this finished stage
    #[arg(long, value_name = "STAGE")]
    pub from: Option<String>,
    /// With --from, take only its best N, and any who tie with the last of them
    #[arg(long, value_name = "N")]
    pub top: Option<u32>,
    /// Each entrant plays alone against this bundled bot, on the same seeds
    #[arg(long, value_name = "BOT")]
    pub against: Option<String>,
    /// What orders the standings
    #[arg(long, value_enum, ignore_case = true, default_value = "points")]
    pub rank_by: RankBy,
    /// Play the versions that the entrants have handed in, and not their connected bots
    #[arg(long)]
    pub hosted: bool,
    /// Start by itself: 18:00, "2027-03-01 18:00" in this computer's time zone, or RFC 3339
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,
}

fn bad(message: impl Into<String>) -> HttpError {
    HttpError::bad_request(message)
}

impl Stages {
    /// Adds a held stage, or replaces one that has not been started.
    pub async fn define(&self, definition: Definition) -> Result<Stage, HttpError> {
        if definition.hosted {
            ladder::ensure_built_in()?;
        }
        let stage = definition.check(&self.services.games)?;
        let named = match (&definition.entrants, &definition.from, definition.top) {
            (None, None, None) => None,
            (Some(names), None, None) => Some(self.named_entrants(names).await?),
            (None, Some(from), top) => Some(self.best_entrants(from, top).await?),
            (Some(_), Some(_), _) => return Err(bad("give --entrants or --from, not both")),
            (_, None, Some(_)) => return Err(bad("--top needs --from, to say of which stage")),
        };
        match (&named, self.store.roster_entrants().await?) {
            (Some(named), _) => self.check_entrants(&stage, named)?,
            (None, roster) if !roster.is_empty() => self.check_entrants(&stage, &roster)?,
            (None, _) => {}
        }
        if !self.store.put_stage(&stage, &named.unwrap_or_default()).await? {
            let name = stage.name;
            return Err(bad(format!(
                "a stage called {name} has been started; choose another name"
            )));
        }
        info!(
            stage = stage.name,
            game = stage.game,
            rounds = stage.rounds,
            "the admin set up a stage"
        );
        self.find(&stage.name).await
    }

    async fn named_entrants(&self, names: &[String]) -> Result<Vec<Entrant>, HttpError> {
        let all = self.store.possible_entrants().await?;
        let mut entrants: Vec<Entrant> = Vec::new();
        let names = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
        for name in names.take(MOST_ENTRANTS + 1) {
            let wanted = name.to_lowercase();
            let is_team =
                |it: &&Entrant| it.team.as_ref().is_some_and(|t| t.to_lowercase() == wanted);
            let account = all.iter().find(|it| it.name.to_lowercase() == wanted);
            let found = account.or_else(|| all.iter().find(is_team)).ok_or_else(|| {
                HttpError::not_found(near::unknown("account", name, all.iter().map(|it| &it.name)))
            })?;
            if entrants.iter().any(|earlier| earlier.account == found.account) {
                return Err(bad(format!("{} is named twice", found.name)));
            }
            entrants.push(found.clone());
        }
        Ok(entrants)
    }

    async fn best_entrants(&self, from: &str, top: Option<u32>) -> Result<Vec<Entrant>, HttpError> {
        let from @ Stage { state, played, rounds, .. } = &self.find(from).await?;
        if *state != StageState::Finished {
            return Err(bad(format!(
                "{} is {state}, with {played} of {rounds} rounds played; it must be finished first",
                from.name
            )));
        }
        let standings = self.results(from).await?.standings().into_iter();
        let best = standings.filter(|it| it.rank.is_some_and(|rank| rank <= top.unwrap_or(rank)));
        Ok(best.map(|standing| standing.entrant).collect())
    }

    pub(super) fn check_entrants(&self, stage: &Stage, all: &[Entrant]) -> Result<(), HttpError> {
        let count = all.iter().filter(|entrant| entrant.void_reason.is_none()).count();
        let plan = request(stage, &self.services.games)?.plan;
        let (least, bots) = (group_size(stage, &plan).least(), count * opponents(stage));
        let most = MOST_ENTRANTS.min(MOST_RESULTS / stage.rounds as usize);
        let Stage { name, rounds, .. } = stage;
        Err(bad(if count < least {
            format!("{name} needs at least {least} entrants, and would have {count}")
        } else if count > most {
            format!("a stage of {rounds} rounds may have {most} entrants, not {count}")
        } else if !stage.hosted && bots > self.services.limits.max_opponents {
            format!("{name} would need {bots} bundled bots, which is more than --max-opponents")
        } else {
            return Ok(());
        }))
    }
}

impl Definition {
    fn check(&self, games: &Games) -> Result<Stage, HttpError> {
        let (name, game) = (self.name.trim(), self.game.as_deref().unwrap_or("rogue"));
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        let is_plain = name.starts_with(char::is_alphanumeric) && name.chars().all(is_allowed);
        if !is_plain || name.len() > LONGEST_NAME {
            return Err(bad(format!(
                "a stage's name is 1 to {LONGEST_NAME} of the characters A-Z a-z 0-9 _ - and \
                 starts with a letter or a digit"
            )));
        }
        if !(1..=MOST_ROUNDS).contains(&self.rounds) {
            return Err(bad(format!("a stage has from 1 to {MOST_ROUNDS} rounds")));
        }
        if self.against.is_some() && games.get(game).is_some_and(|rules| rules.info().solo) {
            return Err(bad(format!("{game} is played alone, so leave out --against")));
        }
        let mut join = Join::new(game);
        join.options = self.options.clone().unwrap_or_default();
        join.opponents.extend(self.against.clone());
        let plan = parse::join(join, games)?.plan;
        Ok(Stage {
            id: 0,
            name: name.into(),
            game: game.into(),
            state: StageState::Held,
            rounds: self.rounds,
            played: 0,
            seats: self.check_seats(&plan)?,
            options: plan.options,
            against: self.against.clone(),
            rank_by: self.rank_by,
            hosted: self.hosted,
            at_ms: self.at.as_deref().map(check_time).transpose()?,
            next_round_ms: None,
        })
    }

    fn check_seats(&self, plan: &Plan) -> Result<u32, HttpError> {
        let (fewest, usual, most) = match plan.seats() {
            Some(seats) => (*seats.start() as u32, *seats.end() as u32, *seats.end() as u32),
            None => (2, USUAL_WORLD_SEATS, MOST_ENTRANTS as u32),
        };
        match self.seats {
            None => Ok(if self.against.is_some() { fewest } else { usual }),
            Some(seats) if (fewest..=most).contains(&seats) => Ok(seats),
            Some(_) if fewest == most => {
                Err(bad(format!("with these options a match seats {most}, so leave out --seats")))
            }
            Some(_) => Err(bad(format!("--seats is from {fewest} to {most}"))),
        }
    }
}

/// Whether `body` defines a stage that these games can play. It is for fuzzing.
pub fn is_definition(body: &[u8], games: &Games) -> bool {
    let Ok(definition) = serde_json::from_slice::<Definition>(body) else { return false };
    let Ok(stage) = definition.check(games) else { return false };
    let plan = request(&stage, games).expect("a stage's own options are valid").plan;
    assert!(group_size(&stage, &plan).least() + opponents(&stage) > 0);
    true
}

/// The server's own time zone may not be the admin's, so the time must give its offset.
fn check_time(text: &str) -> Result<i64, HttpError> {
    let time: Timestamp = text.parse().map_err(|_| {
        bad("the time must be in RFC 3339, with its offset: 2027-03-01T18:00:00+01:00")
    })?;
    let ms = time.as_millisecond();
    (ms > now_ms().cast_signed()).then_some(ms).ok_or_else(|| bad(format!("{text} is in the past")))
}

/// The game and the options of a stage, checked against this server's games.
pub(super) fn request(stage: &Stage, games: &Games) -> Result<JoinRequest, HttpError> {
    let mut join = Join::new(&stage.game);
    join.options = stage.options.clone();
    Ok(parse::join(join, games)?)
}

/// How many entrants play in one match.
pub(super) fn group_size(stage: &Stage, plan: &Plan) -> GroupSize {
    match stage.against {
        Some(_) => GroupSize::Exactly(1),
        None => GroupSize::of(plan, stage.seats as usize),
    }
}

/// How many bundled bots play in one match.
pub(super) fn opponents(stage: &Stage) -> usize {
    stage.against.as_ref().map_or(0, |_| stage.seats as usize - 1)
}
