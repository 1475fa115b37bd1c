//! Pods that stop, die or freeze, and a database that goes away.

use std::sync::{Arc, Mutex};

use rustix::process::Signal;
use serde_json::json;
use tenhertz_sdk::{Session, bots};

use super::{site::*, *};

/// SDK bots that play through nginx until they are dropped, and what each has logged.
struct Crowd {
    logs: Vec<Arc<Mutex<Vec<String>>>>,
    _runtime: tokio::runtime::Runtime,
}

impl Crowd {
    fn start(site: &Site, games: &[&'static str]) -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let logs = games.iter().enumerate().map(|(n, &game)| {
            let lines = Arc::new(Mutex::new(Vec::new()));
            let log = lines.clone();
            let mut session = Session::new(site.url()).name(format!("p{n}")).password("a long one");
            if game == "tictactoe" {
                session = session.options(tictactoe()["options"].clone());
            }
            let session = session.log(move |line| log.lock().unwrap().push(line.to_owned()));
            let log = lines.clone();
            runtime.spawn(async move {
                let outcome = session.play(bots::make(game, "random", n as u64).unwrap()).await;
                log.lock().unwrap().push(format!("gave up: {outcome:?}"));
            });
            // One at a time, so that nginx deals them out in order.
            eventually("a sign-in", || (!lines.lock().unwrap().is_empty()).then_some(()));
            lines
        });
        Self { logs: logs.collect(), _runtime: runtime }
    }

    /// Each bot's lines that hold `words`.
    fn lines(&self, words: &str) -> Vec<Vec<String>> {
        let of_one = |log: &Arc<Mutex<Vec<String>>>| {
            let log = log.lock().unwrap().clone();
            assert!(!log.iter().any(|line| line.starts_with("gave up")), "{log:#?}");
            log.into_iter().filter(|line| line.contains(words)).collect()
        };
        self.logs.iter().map(of_one).collect()
    }

    fn await_a_result_each(&self) {
        let before = self.lines("is over");
        eventually("every bot to finish a match", || {
            let mut pairs = self.lines("is over").into_iter().zip(&before);
            pairs.all(|(now, before)| now.len() > before.len()).then_some(())
        });
    }
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_rolling_restart_under_play_stores_every_result_once() {
    let _postgres = share_postgres();
    let mut site = Site::start(&["--round", "2s", "--pause", "200ms", "--drain", "2m"]);
    let crowd = Crowd::start(&site, &[["tictactoe"; 6], ["rogue"; 6]].concat());
    for index in 0..3 {
        crowd.await_a_result_each();
        site.pods[index].signal(Signal::TERM);
        assert!(site.pods[index].wait_for_exit().success());
        site.replace(index);
    }
    crowd.await_a_result_each();

    let heard = crowd.lines("is over").into_iter().enumerate().flat_map(|(n, lines)| {
        lines.into_iter().map(move |line| format!("{} p{n}", line.split(' ').next().unwrap()))
    });
    let heard: Vec<_> = heard.collect();
    let stored = site.query("SELECT 'm' || number || ' ' || name FROM results");
    for result in &heard {
        let count = |list: &[String]| list.iter().filter(|other| *other == result).count();
        assert_eq!((count(&heard), count(&stored)), (1, 1), "{result}");
    }
    let miscounted = "SELECT player FROM standings
        WHERE games <> (SELECT count(*) FROM results WHERE results.player = standings.player)";
    assert_eq!(site.query(miscounted), [""; 0]);
    let forfeits = "SELECT number FROM results WHERE game = 'tictactoe' AND forfeit = 1";
    assert_eq!(site.query(forfeits), [""; 0]);
    // A pod numbers its matches in order, so one that was begun and lost would leave a gap.
    let gaps = "SELECT number / 1000000000 FROM matches WHERE number < 4000000000
        GROUP BY 1 HAVING count(*) <> max(number % 1000000000)";
    assert_eq!(site.query(gaps), [""; 0]);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_draining_pod_gives_up_its_queue_but_sees_its_matches_out() {
    let _postgres = share_postgres();
    let mut site = Site::start(&["--drain", "10m"]);
    let [a, b, c] = &mut site.pods;
    let (mut ada, mut bob, mut eve) = (a.guest("ada"), b.guest("bob"), a.guest("eve"));
    let start = meet(&mut ada, &mut bob, "den");
    eve.join(tictactoe());
    eve.until("waiting");

    a.signal(Signal::TERM);
    eve.closed_with("shutting_down");
    assert_eq!(a.get("/ready").status, 503);
    let queues = || psql(&site.database, "SELECT key FROM leases WHERE key LIKE 'queue%'");
    eventually("the queue to be given up", || queues().is_empty().then_some(()));
    let (mut eve, mut dan) = (resume(&eve, b), c.guest("dan"));
    eve.join(tictactoe());
    eve.until("waiting");
    enter(&mut dan, tictactoe());
    finish([&mut eve, &mut dan]);

    // This one has no room left of its own, but waits for the match that it relays.
    b.signal(Signal::TERM);
    eventually("the drain", || (b.get("/ready").status == 503).then_some(()));
    let mut ada = resume(&ada, c);
    let end = finish([&mut ada, &mut bob]);
    assert_eq!((&end["match"], &end["stored"]), (&start["match"], &json!(true)));
    assert!(a.wait_for_exit().success() && b.wait_for_exit().success());
    assert_eq!(site.query("SELECT address FROM pods"), [site.pods[2].address.to_string()]);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_player_whose_relay_stops_keeps_its_match() {
    let _postgres = share_postgres();
    let mut site = Site::start(&["--drain", "0s"]);
    let [a, b, c] = &mut site.pods;
    let (mut ada, mut bob) = (a.guest("ada"), b.guest("bob"));
    let start = meet(&mut ada, &mut bob, "den");
    b.signal(Signal::TERM);
    bob.closed_with("shutting_down");
    assert_eq!(finish([&mut ada, &mut resume(&bob, c)])["match"], start["match"]);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_killed_pod_costs_only_its_own_matches_and_its_bots_land_elsewhere() {
    let _postgres = share_postgres();
    let mut site = Site::start(&[]);
    let crowd = Crowd::start(&site, &["rogue"; 6]);
    let rooms = || crowd.lines("playing rogue");
    let before =
        eventually("all to play", || Some(rooms()).filter(|r| !r.iter().any(Vec::is_empty)));
    let [a, b, c] = &mut site.pods;
    let [mut ada, mut bob] = [b.guest("ada"), c.guest("bob")];
    let [mut eve, mut dan] = [a.guest("eve"), b.guest("dan")];
    let start = meet(&mut ada, &mut bob, "safe");
    meet(&mut eve, &mut dan, "doomed");
    let its_bots = a.metric("tenhertz_connections") as usize - 1;
    assert!((1..6).contains(&its_bots));

    a.kill();
    dan.closed_with("unavailable");
    assert_eq!(finish([&mut ada, &mut bob])["match"], start["match"]);
    let (mut eve, mut dan) = (resume(&eve, c), resume(&dan, b));
    meet(&mut eve, &mut dan, "doomed");

    let moved = || rooms().iter().zip(&before).filter(|(now, before)| now != before).count();
    eventually("its bots to land", || (moved() >= its_bots).then_some(()));
    let disturbed = crowd.lines("trying again").iter().filter(|lines| !lines.is_empty()).count();
    assert_eq!((moved(), disturbed), (its_bots, its_bots));
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn a_pod_that_freezes_is_given_up_and_yields_its_players_when_it_wakes() {
    let _postgres = share_postgres();
    let site = Site::start(&[]);
    let [a, b, c] = &site.pods;
    let (mut ada, mut bob) = (a.guest("ada"), b.guest("bob"));
    meet(&mut ada, &mut bob, "den");

    a.signal(Signal::STOP);
    bob.closed_with("unavailable");
    let mut newer = resume(&ada, c);
    enter(&mut newer, rogue());
    a.signal(Signal::CONT);
    ada.closed_with("replaced");
    take_a_turn(&mut newer);
    await_metric(b, "tenhertz_pods", 3.0);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn play_goes_on_while_postgres_restarts_and_no_pod_loses_its_rooms() {
    let mut postgres = Postgres::take();
    let site = Site::start(&["--grace", "10m"]);
    let [a, b, c] = &site.pods;
    let (mut ada, mut bob, mut eve) = (a.account("ada"), b.account("bob"), c.guest("eve"));
    let (mut dan, mut fay) = (a.guest("dan"), b.guest("fay"));
    let start = meet(&mut ada, &mut bob, "den");
    let round = enter(&mut eve, in_room(rogue(), "cave"));
    site.pods.iter().for_each(|pod| await_metric(pod, "tenhertz_pods", 3.0));
    let holders = || {
        let rows = site.query("SELECT key, pod, claimed_ms FROM leases WHERE key = 'room cave'");
        assert_eq!(rows.len(), 1);
        rows
    };
    let held = holders();

    postgres.set_running(false);
    for pod in &site.pods {
        eventually("the outage to show", || pod.log().contains("cannot renew").then_some(()));
        assert_eq!(pod.get("/ready").status, 503);
    }
    assert_eq!(finish([&mut ada, &mut bob])["stored"], false);
    let mut eve = resume(&eve, a);
    assert_eq!(eve.until("start")["match"], round["match"]);
    take_a_turn(&mut eve);
    for player in [&mut dan, &mut fay] {
        player.join(tictactoe());
        player.until("waiting");
    }
    // Ten ticks a second, so this outlasts every lease.
    let tick = eve.until("tick")["tick"].as_u64().unwrap();
    eve.until_that(|message| message["tick"].as_u64() > Some(tick + 70));

    postgres.set_running(true);
    assert_eq!(dan.until("start")["room"], fay.until("start")["room"], "the queues are one again");
    let result = format!("/api/matches/{}", start["match"].as_str().unwrap());
    eventually("the result", || (site.get(&result).status == 200).then_some(()));
    assert_eq!(site.query("SELECT games FROM standings"), ["1", "1"]);
    let judges = || site.query("SELECT id FROM pods WHERE steady_ms > 6000");
    eventually("every pod to have judged the others", || (judges().len() == 3).then_some(()));
    assert_eq!(holders(), held);
    take_a_turn(&mut eve);
}
