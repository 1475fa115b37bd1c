//! Lists players or lets others watch them, and removes, bans or resets one.

use serde_json::{Value, json};
use tenhertz_shared::wire::ErrorCode;
use tracing::info;

use crate::{base::near, cluster::PlayerFilter, http::App, net::HttpError, storage::Account};

pub(super) async fn list(app: &App) -> Value {
    json!({ "players": app.services.fanout().players().await })
}

pub(super) fn watch_token(app: &App) -> Value {
    info!("the admin took the link for watchers");
    json!({ "token": app.keys.watch })
}

/// Closes one player's connection and frees its seat. It may sign in again.
pub(super) async fn kick(app: &App, name: &str) -> Result<Value, HttpError> {
    let wanted = name.trim().to_lowercase();
    let reason = ErrorCode::Kicked.because("the organiser has removed you");
    match app.services.fanout().remove(PlayerFilter::Named(wanted), reason).await {
        0 => {
            let here = app.services.fanout().players().await;
            let names = here.iter().map(|player| &player.name);
            Err(HttpError::not_found(near::unknown("connected player", name, names)))
        }
        removed => {
            info!(name, "the admin kicked a player");
            Ok(json!({ "name": name, "removed": removed }))
        }
    }
}

/// Bans the account that a player belongs to, with all its bots.
pub(super) async fn ban(app: &App, name: &str) -> Result<Value, HttpError> {
    let account = owner(app, name).await?;
    app.services.accounts.set_banned(account.id, true).await?;
    let removed = app
        .services
        .fanout()
        .remove(PlayerFilter::Account(account.id), crate::accounts::banned())
        .await;
    info!(name = account.name, "the admin banned an account");
    Ok(json!({ "name": account.name, "removed": removed, "changed": !account.banned }))
}

pub(super) async fn unban(app: &App, name: &str) -> Result<Value, HttpError> {
    let account = owner(app, name).await?;
    if account.banned {
        app.services.accounts.set_banned(account.id, false).await?;
        info!(name = account.name, "the admin lifted a ban");
    }
    Ok(json!({ "name": account.name, "changed": account.banned }))
}

/// Also closes the account's connections, since whoever knew the old password may hold them.
pub(super) async fn reset_password(app: &App, name: &str) -> Result<Value, HttpError> {
    let account = owner(app, name).await?;
    let password = app.services.accounts.reset_password(&account).await?;
    let reason =
        ErrorCode::Kicked.because("the organiser has reset your password; ask for the new one");
    let removed = app.services.fanout().remove(PlayerFilter::Account(account.id), reason).await;
    info!(name = account.name, "the admin reset a password");
    Ok(json!({ "name": account.name, "password": password, "removed": removed }))
}

/// The account that a player's name belongs to, or an error that lists the nearest.
pub(super) async fn owner(app: &App, name: &str) -> Result<Account, HttpError> {
    match app.services.accounts.owner(name).await? {
        Some(account) => Ok(account),
        None if name.starts_with('~') => Err(HttpError::bad_request(
            "a guest has no account: kick it, and keep guests out with --guests false or --join-code",
        )),
        None => {
            let accounts = app.store.all_accounts().await?;
            let names = accounts.iter().map(|account| &account.name);
            Err(HttpError::not_found(near::unknown("account", name, names)))
        }
    }
}
