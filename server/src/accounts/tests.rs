//! Signing in, against real databases and real hashes.

use std::sync::Arc;

use ErrorCode::*;
use futures::future::join_all;
use serde_json::{Value, json};

use super::*;
use crate::storage::tests::{Database, on_both_databases};

on_both_databases!(
    a_name_registers_once_and_then_needs_its_password,
    racing_registrations_make_one_account,
    an_account_has_a_few_bots_each_with_its_own_token,
    a_reset_or_a_ban_ends_tokens_on_every_pod,
    only_the_newest_tokens_are_kept,
    both_protocols_share_accounts,
    a_recent_credential_works_while_the_database_is_away,
);

const CLASSROOM: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 1));

async fn accounts_on(database: &Database) -> Accounts {
    Accounts::new(database.open().await, Policy::default())
}

async fn in_memory(policy: Policy) -> Accounts {
    Accounts::new(Store::open(":memory:").await.unwrap(), policy)
}

impl Accounts {
    async fn hello(&self, mut fields: Value) -> Result<SignedIn, ErrorCode> {
        fields["protocol"] = json!(1);
        let hello = serde_json::from_value(fields).unwrap();
        self.sign_in(&hello, CLASSROOM).await.map_err(|error| error.code)
    }

    async fn name_for(&self, fields: Value) -> Result<String, ErrorCode> {
        Ok(self.hello(fields).await?.identity.name)
    }

    async fn old_client(&self, name: &str, password: &str) -> Result<i64, ErrorCode> {
        let outcome = self.sign_in_legacy(name, password, true, CLASSROOM).await;
        outcome.map(|identity| identity.account.unwrap()).map_err(|error| error.code)
    }
}

fn login(name: &str, password: &str) -> Value {
    json!({"name": name, "password": password})
}

fn token(signed_in: &SignedIn) -> Value {
    json!({"token": signed_in.token})
}

async fn a_name_registers_once_and_then_needs_its_password(database: &Database) {
    let first = accounts_on(database).await.hello(login("Ada", "Secret")).await.unwrap();
    assert_eq!((&*first.identity.name, first.identity.account), ("Ada", Some(1)));

    let restarted = accounts_on(database).await;
    assert_eq!(restarted.hello(login("aDA", "Secret")).await.unwrap().identity, first.identity);
    assert_eq!(restarted.hello(token(&first)).await.unwrap().identity, first.identity);
    for wrong in ["secret", "Secret ", "", &"x".repeat(2000)] {
        assert_eq!(restarted.name_for(login("ada", wrong)).await, Err(BadCredentials));
    }
    let forged = format!("{}{}", &first.token[..19], "0".repeat(40));
    for wrong in
        [&*forged, &first.token[..30], "t.", "t.ééééééééééééé", "t.\u{0}234567890123456", ""]
    {
        assert_eq!(restarted.name_for(json!({"token": wrong})).await, Err(BadCredentials));
    }
    let stale = json!({"token": forged, "name": "ada", "password": "Secret"});
    assert_eq!(restarted.name_for(stale).await.unwrap(), "Ada");
    for bad in ["house", "a/b", "~ada", "a\0", ""] {
        assert_eq!(restarted.name_for(login(bad, "pw")).await, Err(BadName));
    }
    assert_eq!(restarted.name_for(login("bo", " ")).await, Err(BadCredentials));
    assert_eq!(restarted.name_for(json!({})).await, Err(BadName));
}

async fn racing_registrations_make_one_account(database: &Database) {
    let pods = [accounts_on(database).await, accounts_on(database).await];
    let attempts =
        (0..8).map(|n| pods[n % 2].hello(login(["ada", "ADA"][n % 2], ["x", "y"][n / 4])));
    let outcomes = join_all(attempts).await;
    let accounts: Vec<_> =
        outcomes.into_iter().map(|outcome| outcome.map(|signed| signed.identity.account)).collect();
    let (won, lost) =
        (vec![*accounts.iter().find(|a| a.is_ok()).unwrap(); 4], vec![Err(BadCredentials); 4]);
    assert!(
        accounts == [&won[..], &lost].concat() || accounts == [lost, won].concat(),
        "{accounts:?}"
    );
}

async fn an_account_has_a_few_bots_each_with_its_own_token(database: &Database) {
    let policy = Policy { bots_per_account: 2, ..Policy::default() };
    let accounts = Accounts::new(database.open().await, policy);
    let bot = |bot: &str| json!({"name": "ada", "password": "pw", "bot": bot});
    let one = accounts.hello(bot("One")).await.unwrap();
    let two = accounts.hello(bot("two")).await.unwrap();
    assert_eq!(one.identity.account, two.identity.account);
    assert_ne!(one.identity.key, two.identity.key);
    assert_eq!(accounts.name_for(bot("three")).await, Err(BadName));
    assert_eq!(accounts.name_for(bot("a/b")).await, Err(BadName));
    assert_eq!(accounts.name_for(bot("ONE")).await.unwrap(), "ada/One");
    assert_eq!(accounts.name_for(login("ada", "pw")).await.unwrap(), "ada");
    assert_eq!(accounts.name_for(token(&two)).await.unwrap(), "ada/two");
    let borrowed = json!({"token": two.token, "bot": "one"});
    assert_eq!(accounts.name_for(borrowed).await, Err(BadCredentials));
}

async fn a_reset_or_a_ban_ends_tokens_on_every_pod(database: &Database) {
    let (admin, pod) = (accounts_on(database).await, accounts_on(database).await);
    let before = pod.hello(login("ada", "old")).await.unwrap();
    let account = admin.owner("ADA/any-bot").await.unwrap().unwrap();
    let password = admin.reset_password(&account).await.unwrap();
    assert_eq!(pod.name_for(token(&before)).await, Err(BadCredentials));
    assert_eq!(pod.name_for(login("ada", "old")).await, Err(BadCredentials));

    let after = pod.hello(login("ada", &password)).await.unwrap();
    admin.set_banned(account.id, true).await.unwrap();
    assert_eq!(pod.name_for(token(&after)).await, Err(Banned));
    assert_eq!(pod.name_for(login("ada", &password)).await, Err(Banned));
    assert_eq!(pod.old_client("ada", &password).await, Err(Banned));

    admin.set_banned(account.id, false).await.unwrap();
    assert_eq!(pod.name_for(token(&after)).await, Err(BadCredentials));
    assert_eq!(pod.old_client("ada", &password).await, Ok(account.id));
}

async fn only_the_newest_tokens_are_kept(database: &Database) {
    let accounts = accounts_on(database).await;
    let other = accounts.hello(json!({"name": "ada", "password": "pw", "bot": "b"})).await.unwrap();
    let mut tokens = Vec::new();
    for _ in 0..33 {
        tokens.push(token(&accounts.hello(login("ada", "pw")).await.unwrap()));
    }
    assert_eq!(accounts.name_for(tokens[0].clone()).await, Err(BadCredentials));
    assert!(accounts.name_for(tokens[1].clone()).await.is_ok());
    assert!(accounts.name_for(token(&other)).await.is_ok());
}

async fn both_protocols_share_accounts(database: &Database) {
    let accounts = accounts_on(database).await;
    accounts.hello(login("Ada", "Secret")).await.unwrap();
    assert_eq!(accounts.old_client("ada", "secret").await, Ok(1));
    assert_eq!(accounts.old_client("ADA", " Secret ").await, Ok(1));
    assert_eq!(accounts.old_client("ada", "other").await, Err(BadCredentials));
    assert_eq!(accounts.name_for(login("Ada", "secret")).await, Err(BadCredentials));

    assert_eq!(accounts.old_client("My Bot/2", "hunter").await, Ok(2));
    assert_eq!(accounts.name_for(login("My Bot/2", "Hunter ")).await.unwrap(), "my bot%2f2");
    assert_eq!(accounts.old_client("a*b", "pw").await, Err(BadName));
    let unknown = accounts.sign_in_legacy("cy", "pw", false, CLASSROOM).await;
    assert_eq!(unknown.unwrap_err().code, BadCredentials);
}

async fn a_recent_credential_works_while_the_database_is_away(database: &Database) {
    let stranger = accounts_on(database).await.hello(login("cy", "pw")).await.unwrap();
    let accounts = accounts_on(database).await;
    let ada = accounts.hello(login("ada", "pw")).await.unwrap();
    let banned = accounts.hello(login("bo", "pw")).await.unwrap();
    accounts.set_banned(banned.identity.account.unwrap(), true).await.unwrap();
    let id = accounts.old_client("old", "pw").await.unwrap();

    accounts.store.close().await;
    assert_eq!(accounts.name_for(token(&ada)).await.unwrap(), "ada");
    assert_eq!(accounts.old_client("old", "pw").await, Ok(id));
    assert_eq!(accounts.name_for(json!({"name": "guest"})).await.unwrap(), "~guest");
    assert_eq!(accounts.old_client("old", "wrong").await, Err(Unavailable));
    assert_eq!(accounts.name_for(token(&banned)).await, Err(Unavailable));
    assert_eq!(accounts.name_for(token(&stranger)).await, Err(Unavailable));
}

#[tokio::test]
async fn a_guest_resumes_by_its_own_token_alone() {
    let accounts = in_memory(Policy::default()).await;
    let first = accounts.hello(json!({"name": "a.d.a"})).await.unwrap();
    let second = accounts.hello(json!({"name": "a.d.a"})).await.unwrap();
    assert!(first.identity.is_guest() && first.identity.key != second.identity.key);
    assert_eq!(accounts.hello(token(&first)).await.unwrap().identity, first.identity);
    let renamed = json!({"token": first.token.replace("a.d.a", "bo")});
    assert_eq!(accounts.name_for(renamed).await, Err(BadCredentials));
    assert_eq!(
        in_memory(Policy::default()).await.name_for(token(&first)).await,
        Err(BadCredentials)
    );

    let strict = Accounts::new(accounts.store, Policy { guests: false, ..Policy::default() });
    assert_eq!(strict.name_for(token(&first)).await, Err(BadCredentials));
    assert_eq!(strict.name_for(json!({"name": "bo"})).await, Err(BadCredentials));
    assert!(strict.name_for(login("bo", "pw")).await.is_ok());
}

#[tokio::test]
async fn the_join_code_is_needed_only_to_come_in_new() {
    let accounts =
        in_memory(Policy { join_code: Some("sesame".into()), ..Policy::default() }).await;
    for mut hello in [json!({"name": "ada"}), login("ada", "pw")] {
        assert_eq!(accounts.name_for(hello.clone()).await, Err(BadCredentials));
        hello["code"] = json!("barley");
        assert_eq!(accounts.name_for(hello.clone()).await, Err(BadCredentials));
        hello["code"] = json!("sesame");
        let signed_in = accounts.hello(hello).await.unwrap();
        assert!(accounts.hello(token(&signed_in)).await.is_ok());
    }
    assert!(accounts.hello(login("ada", "pw")).await.is_ok());
    assert_eq!(accounts.old_client("ada", "pw").await, Ok(1));
    assert_eq!(accounts.old_client("bo", "pw").await, Err(BadCredentials));
}

#[tokio::test]
async fn guessing_stops_only_that_name_from_that_address() {
    let accounts = in_memory(Policy { password_attempts: 2, ..Policy::default() }).await;
    let ada = accounts.hello(login("ada", "pw")).await.unwrap();
    let guesses = (0..50).map(|n| accounts.name_for(login("Ada", &format!("guess {n}"))));
    let outcomes = join_all(guesses).await;
    assert_eq!(outcomes.iter().filter(|outcome| **outcome == Err(BadCredentials)).count(), 2);
    assert_eq!(accounts.name_for(login("ada", "pw")).await, Err(RateLimited));
    assert_eq!(accounts.old_client("ada", "pw").await, Err(RateLimited));

    assert!(accounts.hello(token(&ada)).await.is_ok());
    assert!(accounts.hello(login("classmate", "pw")).await.is_ok());
    let home = "198.51.100.7".parse().unwrap();
    assert!(accounts.check_or_register("ada", "pw", None, home).await.is_ok());
}

#[tokio::test]
async fn a_full_password_queue_refuses_at_once_and_spares_tokens() {
    let accounts = in_memory(Policy { password_queue: 1, ..Policy::default() }).await;
    let ada = accounts.hello(login("ada", "pw")).await.unwrap();
    let waiting = accounts.hasher.lock_name("someone").await.unwrap();
    assert_eq!(accounts.name_for(login("bo", "pw")).await, Err(ServerFull));
    assert!(accounts.hello(token(&ada)).await.is_ok());
    drop(waiting);
    assert!(accounts.hello(login("bo", "pw")).await.is_ok());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_classroom_registers_at_once() {
    let database = Database::sqlite();
    let accounts = Arc::new(accounts_on(&database).await);
    let student = |n: i64| {
        let accounts = accounts.clone();
        tokio::spawn(async move { accounts.hello(login(&format!("s{n}"), "pw")).await })
    };
    let outcomes = join_all((0..200).map(student)).await.into_iter();
    let mut ids: Vec<_> = outcomes.map(|o| o.unwrap().unwrap().identity.account.unwrap()).collect();
    ids.sort_unstable();
    assert_eq!(ids, (1..=200).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_ban_stops_a_sign_in_that_is_waiting_its_turn() {
    let accounts = in_memory(Policy::default()).await;
    accounts.hello(login("ada", "pw")).await.unwrap();
    let lock = accounts.hasher.lock_name("ada").await.unwrap();
    // There is one connection, handed out in order, so the sign-in reads the account first.
    let ban = async {
        accounts.set_banned(1, true).await.unwrap();
        drop(lock);
    };
    let (outcome, ()) = futures::future::join(accounts.name_for(login("ada", "pw")), ban).await;
    assert_eq!(outcome, Err(Banned));
}

#[tokio::test]
async fn closed_registration_admits_only_existing_accounts() {
    let open = in_memory(Policy::default()).await;
    open.hello(login("ada", "pw")).await.unwrap();
    let guest = open.hello(json!({"name": "bo"})).await.unwrap();

    let policy = Policy { registration: Registration::Closed, ..Policy::default() };
    let closed = Accounts::new(open.store.clone(), policy);
    assert_eq!(closed.name_for(login("ada", "pw")).await.unwrap(), "ada");
    assert_eq!(closed.old_client("ada", "pw").await, Ok(1));
    for newcomer in [login("bo", "pw"), json!({"name": "bo"}), token(&guest)] {
        assert_eq!(closed.name_for(newcomer).await, Err(BadCredentials));
    }
    assert_eq!(closed.old_client("bo", "pw").await, Err(BadCredentials));
    let refusal = closed.check_or_register("bo", "pw", None, CLASSROOM).await.unwrap_err();
    assert!(refusal.message.contains("registration is closed"), "{refusal:?}");
    assert!(closed.owner("bo").await.unwrap().is_none());
}
