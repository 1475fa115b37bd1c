//! What an author may ask of the ladder: to take a version, to play an older one, or for a match.

use std::time::Duration;

use rand::seq::SliceRandom;
use tenhertz_shared::wire::ErrorCode;
use tracing::info;
use warp::http::StatusCode;

use super::{HostedGame, Ladder};
use crate::{
    base::{HOUSE, Identity, near, rule_set},
    bots::sandbox::{self, Language, Source},
    net::HttpError,
    protocol::parse::brief,
    storage::{JobKind, JobSeat, NewJob, NewVersion, OverLimit},
};

impl Ladder {
    /// Adds a version for `who`, and queues its trial. Returns its id.
    pub async fn submit(
        &self,
        who: &Identity,
        game: &str,
        rules: Option<&str>,
        source: Source,
    ) -> Result<i64, HttpError> {
        ensure_built_in()?;
        let account = who.account.ok_or_else(|| {
            HttpError::new(StatusCode::FORBIDDEN, "a guest cannot hand in a bot; use a password")
        })?;
        let game = self.asked_for(game, rules)?;
        let (language, runtime) =
            (source.language.to_string(), self.runtime(source.language).await?);
        let zip = tokio::task::spawn_blocking(move || source.to_zip());
        let zip = zip.await.expect("writing to memory does not panic");
        self.add_version(game, NewVersion { account, player: &who.name, language, runtime, zip })
            .await
    }

    /// The game itself reads `rules`, so its usual rule set may be named too.
    fn asked_for(&self, name: &str, rules: Option<&str>) -> Result<&HostedGame, HttpError> {
        let usual = self.game(name, None).ok_or_else(|| {
            let games = self.games.iter().filter(|it| it.rule_set().is_none());
            HttpError::not_found(near::unknown("game", name, games.map(HostedGame::name)))
        })?;
        let plan = usual.rules.plan(&rule_set::options(rules));
        let plan = plan.map_err(|error| HttpError::bad_request(brief(&error)))?;
        self.game(name, rule_set::of(&plan.options))
            .ok_or_else(|| HttpError::bad_request("those rules have no hosted ladder"))
    }

    pub(super) async fn add_version(
        &self,
        game: &HostedGame,
        version: NewVersion<'_>,
    ) -> Result<i64, HttpError> {
        let opponents = weakest_bots(game, game.seats().start() - 1);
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
        let fewest = *game.seats().start();
        if fewest == 1 {
            let name = game.name();
            return Err(HttpError::bad_request(format!(
                "{name} is played alone, with no opponent"
            )));
        }
        let opponent = self.opponent(game, opponent).await?;
        if opponent == JobSeat::Version(version) {
            return Err(HttpError::bad_request("a version cannot challenge itself"));
        }
        // A version can have only one seat.
        let mut seats = match &opponent {
            JobSeat::Bundled(_) => vec![opponent.clone(); fewest - 2],
            JobSeat::Version(_) => weakest_bots(game, fewest - 2),
        };
        seats.extend([opponent, JobSeat::Version(version)]);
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
        self.game(&version.game, version.rules.as_deref()).ok_or_else(unknown)
    }

    /// A player's name wins over a bundled bot's, which can also be given as `house/NAME`.
    async fn opponent(&self, game: &HostedGame, name: &str) -> Result<JobSeat, HttpError> {
        let players = self.active_versions(game).await?.into_iter();
        let mut known = Vec::from_iter(players.map(|it| (it.name, JobSeat::Version(it.id))));
        for bot in game.bundled_bots().map(|bot| bot.name) {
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

/// Copies of the bundled bot that lets a match last the longest, and decides the least of it.
fn weakest_bots(game: &HostedGame, count: usize) -> Vec<JobSeat> {
    let copies = |bot: &str| vec![JobSeat::Bundled(bot.into()); count];
    game.house_bots().next().map(copies).unwrap_or_default()
}

/// Refuses what a build without the sandbox cannot do.
pub(crate) fn ensure_built_in() -> Result<(), HttpError> {
    sandbox::ensure_built_in()
        .map_err(|error| HttpError::new(StatusCode::NOT_IMPLEMENTED, error.to_string()))
}
