//! An account's part in a contest: its team, its stages, and the bot that plays in them.

use tenhertz_shared::wire::{ErrorCode, ErrorMessage};

use crate::{
    accounts::{Session, signed_out},
    contest::stages::Standing,
    http::App,
    net::HttpError,
    storage::{Entrant, Person, Stage},
};

pub(super) struct Contest {
    pub entrant: Entrant,
    pub people: Vec<Person>,
    /// Newest first.
    pub places: Vec<Place>,
}

/// How the account stands in one stage.
pub(super) struct Place {
    pub stage: Stage,
    pub standing: Standing,
    /// How many entrants have a rank.
    pub ranked: usize,
}

impl Contest {
    pub async fn of(app: &App, account: i64) -> Result<Self, HttpError> {
        let entrant = app.store.entrant(account).await?.ok_or_else(signed_out)?;
        let mut places = Vec::new();
        for stage in app.store.stages().await?.into_iter().rev() {
            if !app.stages.entrants(&stage).await?.iter().any(|it| it.account == account) {
                continue;
            }
            let standings = app.stages.results(&stage).await?.standings();
            let ranked = standings.iter().filter(|line| line.rank.is_some()).count();
            let own = standings.into_iter().find(|line| line.entrant.account == account);
            places.extend(own.map(|standing| Place { stage, standing, ranked }));
        }
        Ok(Self { entrant, people: app.store.people_of(account).await?, places })
    }
}

/// Gives the account's seat in stages to its player called `name`.
pub(super) async fn choose_bot(
    app: &App,
    session: &Session,
    name: &str,
) -> Result<(), ErrorMessage> {
    let own = app.store.players_of(session.account).await?;
    let Some(player) = own.iter().find(|player| player.name == name) else {
        return Err(ErrorCode::BadMessage.because("you have no bot of that name"));
    };
    let named_bot = (player.name != session.name).then_some(player.id);
    app.store.set_stage_player(session.account, named_bot).await?;
    tracing::info!(name, "an account chose its bot for stages");
    Ok(())
}
