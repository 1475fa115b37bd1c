//! What an author may ask of the ladder: to take a version, to play an older one, or for a match.

use std::time::Duration;

use rand::seq::SliceRandom;
use tenhertz_shared::{game::Seating, wire::ErrorCode};
use tracing::info;
use warp::http::StatusCode;

use super::{HostedGame, Ladder};
use crate::{
    base::{HOUSE, Identity, near},
    bots::sandbox::{self, Language, Source},
    net::HttpError,
    storage::{JobKind, JobSeat, NewJob, NewVersion, OverLimit},
};

impl Ladder {
    /// Adds a version for `who`, and queues its trial. Returns its id.
    pub async fn submit(
        &self,
        who: &Identity,
        game: &str,
        source: Source,
    ) -> Result<i64, HttpError> {
        ensure_built_in()?;
        let account = who.account.ok_or_else(|| {
            HttpError::new(StatusCode::FORBIDDEN, "a guest cannot hand in a bot; use a password")
        })?;
        let game = self.game(game).ok_or_else(|| {
            HttpError::not_found(near::unknown("game", game, self.games.iter().map(|it| it.name())))
        })?;
        let (language, runtime) =
            (source.language.to_string(), self.runtime(source.language).await?);
        let zip = tokio::task::spawn_blocking(move || source.to_zip());
        let zip = zip.await.expect("writing to memory does not panic");
        self.add_version(game, NewVersion { account, player: &who.name, language, runtime, zip })
            .await
    }

    pub(super) async fn add_version(
        &self,
        game: &HostedGame,
        version: NewVersion<'_>,
    ) -> Result<i64, HttpError> {
        // The weakest opponent lets the match last the longest.
        let copies = |bot: &str| vec![JobSeat::Bundled(bot.into()); fewest_seats(game) - 1];
        let opponents = game.bundled_bots().next().map(copies).unwrap_or_default();
        let trial = self.unrated_job(JobKind::Trial, game, opponents).await?;
        let added = self.store.add_version(version, trial, self.allowance).await?;
        let most = self.allowance.uploads_per_hour;
        let id = added.map_err(|over| self.refusal(over, format!("hand in {most} versions")))?;
        info!(version = id, game = game.name(), "a version was handed in");
        self.changes.send_replace(());
        Ok(id)
    }

    /// The hash of the runtime that a new version gets. A compiled bot needs none.
    async fn runtime(&self, language: Language) -> Result<Option<String>, HttpError> {
        if language == Language::Wasm {
            return Ok(None);
        }
        let newest = self.store.newest_runtime(&language.to_string()).await?;
        newest.map(Some).ok_or_else(|| {
            let message = format!(
                "this server has no {language} runtime; \
                 ask its organiser to run `tenhertz runtimes install {language}`"
            );
            HttpError::new(StatusCode::NOT_IMPLEMENTED, message)
        })
    }

    /// Makes one of the account's versions the one that plays. A benched one plays again.
    pub async fn activate(&self, account: i64, version: i64) -> Result<(), HttpError> {
        self.passed_version(account, version).await?;
        self.store.activate_version(version).await?;
        self.changes.send_replace(());
        Ok(())
    }

    /// Queues an unrated match between one of the account's versions and `opponent`, which is a
    /// bundled bot or a player with an active version. Returns the match's number.
    pub async fn challenge(
        &self,
        account: i64,
        version: i64,
        opponent: &str,
    ) -> Result<i64, HttpError> {
        let game = self.passed_version(account, version).await?;
        if fewest_seats(game) == 1 {
            let name = game.name();
            return Err(HttpError::bad_request(format!(
                "{name} is played alone, with no opponent"
            )));
        }
        let opponent = self.opponent(game, opponent).await?;
        if opponent == JobSeat::Version(version) {
            return Err(HttpError::bad_request("a version cannot challenge itself"));
        }
        let mut seats = vec![opponent; fewest_seats(game) - 1];
        seats.push(JobSeat::Version(version));
        seats.shuffle(&mut *self.chance.lock());
        let job = self.unrated_job(JobKind::Challenge, game, seats).await?;
        let added = self.store.add_challenge(account, &job, self.allowance).await?;
        let most = self.allowance.challenges_per_hour;
        let number = added.map_err(|over| self.refusal(over, format!("make {most} challenges")))?;
        self.changes.send_replace(());
        Ok(number)
    }

    /// The game of a version, if it is the account's and has passed its trial.
    async fn passed_version(&self, account: i64, id: i64) -> Result<&HostedGame, HttpError> {
        let unknown = || HttpError::not_found("you have no such version");
        let version = self.store.own_version(account, id).await?.ok_or_else(unknown)?;
        if !version.has_passed {
            return Err(HttpError::new(StatusCode::CONFLICT, "it has not passed its trial match"));
        }
        self.game(&version.game).ok_or_else(unknown)
    }

    /// A player's name wins over a bundled bot's, which can also be given as `house/NAME`.
    async fn opponent(&self, game: &HostedGame, name: &str) -> Result<JobSeat, HttpError> {
        let players = self.active_versions(game).await?.into_iter();
        let mut known = Vec::from_iter(players.map(|it| (it.name, JobSeat::Version(it.id))));
        for bot in game.bundled_bots() {
            let names = [format!("{HOUSE}/{bot}"), bot.into()];
            known.extend(names.map(|name| (name, JobSeat::Bundled(bot.into()))));
        }
        let wanted = name.trim().to_lowercase();
        let found = known.iter().find(|(name, _)| name.to_lowercase() == wanted);
        found.map(|(_, seat)| seat.clone()).ok_or_else(|| {
            HttpError::not_found(near::unknown("hosted bot", name, known.iter().map(|it| &it.0)))
        })
    }

    async fn unrated_job(
        &self,
        kind: JobKind,
        game: &HostedGame,
        seats: Vec<JobSeat>,
    ) -> Result<NewJob, HttpError> {
        let setting = self.setting(game).await?;
        Ok(NewJob { kind, is_first: false, setting, seed: self.next_seed(), seats })
    }

    /// `hourly` is what an account may do in an hour.
    fn refusal(&self, over: OverLimit, hourly: String) -> HttpError {
        match over {
            OverLimit::Rate(ms) => {
                let wait = humantime::format_duration(Duration::from_secs(ms.div_ceil(1000)));
                let message = format!("an account may {hourly} an hour; try again in {wait}");
                ErrorCode::RateLimited.because(message).into()
            }
            OverLimit::Space => HttpError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!(
                    "your versions would take more than the {} MiB that an account may use; \
                     ask the organiser to raise --max-source-megabytes",
                    self.allowance.source_bytes >> 20
                ),
            ),
            OverLimit::Closed => ErrorCode::Banned.because("this account is banned").into(),
        }
    }
}

/// The seats of a trial or a challenge.
fn fewest_seats(game: &HostedGame) -> usize {
    match game.plan.seating {
        Seating::Fixed(seats) => seats,
        Seating::Open { .. } => 2,
    }
}

/// Refuses what a build without the sandbox cannot do.
pub(crate) fn ensure_built_in() -> Result<(), HttpError> {
    sandbox::ensure_built_in()
        .map_err(|error| HttpError::new(StatusCode::NOT_IMPLEMENTED, error.to_string()))
}
