//! A PostgreSQL failover after which the old connections stay open, and never answer.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use super::{site::*, *};

/// 30 s, by the servers' own clock.
const RECOVERY_TICKS: u64 = 300;

/// Passes connections on to PostgreSQL.
#[derive(Clone, Default)]
struct Relay(Arc<Mutex<RelayState>>);

#[derive(Default)]
struct RelayState {
    /// A connection from before the last of these is mute.
    failovers: u32,
    /// The next failover comes as a pod sends this.
    trigger: Option<&'static str>,
}

impl Relay {
    /// Starts to relay for the database at `url`, and returns the URL that leads through it.
    fn open(&self, url: &str) -> String {
        let postgres = url.split(['@', '/']).nth(3).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = url.replace(&postgres, &listener.local_addr().unwrap().to_string());
        let relay = self.clone();
        thread::spawn(move || {
            for pod in listener.incoming().flatten() {
                let Ok(database) = TcpStream::connect(&postgres) else { continue };
                relay.pass(pod.try_clone().unwrap(), database.try_clone().unwrap());
                relay.pass(database, pod);
            }
        });
        url + "?sslmode=disable"
    }

    fn pass(&self, mut from: TcpStream, mut to: TcpStream) {
        let (relay, opened) = (self.clone(), self.failovers());
        to.set_nodelay(true).unwrap();
        thread::spawn(move || {
            let mut buffer = [0; 16 << 10];
            loop {
                let length = from.read(&mut buffer).unwrap_or(0);
                let text = String::from_utf8_lossy(&buffer[..length]);
                if relay.0.lock().unwrap().trigger.take_if(|words| text.contains(*words)).is_some()
                {
                    relay.fail_over();
                }
                if relay.failovers() != opened {
                    // Neither end may see a close, not even after the other has given up.
                    return std::mem::forget((from, to));
                }
                if length == 0 || to.write_all(&buffer[..length]).is_err() {
                    return drop(to.shutdown(Shutdown::Both));
                }
            }
        });
    }

    fn fail_over(&self) {
        self.0.lock().unwrap().failovers += 1;
    }

    fn failovers(&self) -> u32 {
        self.0.lock().unwrap().failovers
    }
}

/// While this lives, each commit waits for a standby that does not exist.
struct StalledCommits;

impl StalledCommits {
    fn begin() -> Self {
        Self::set_standby("missing");
        Self
    }

    fn set_standby(name: &str) {
        let url = setting("POSTGRES_URL");
        psql(&url, &format!("ALTER SYSTEM SET synchronous_standby_names = '{name}'"));
        psql(&url, "SELECT pg_reload_conf()");
    }
}

impl Drop for StalledCommits {
    fn drop(&mut self) {
        Self::set_standby("");
    }
}

fn ticks(pod: &Server) -> u64 {
    pod.metric("tenhertz_tick_seconds_count") as u64
}

/// Two accounts on each pod, each pair in a match of its own.
fn start_matches(site: &Site, round: u32) -> Vec<[Client; 2]> {
    let start = |(pod, n): (&Server, u32)| {
        let [mut one, mut other] = ["a", "b"].map(|name| pod.account(&format!("{name}{round}{n}")));
        meet(&mut one, &mut other, &format!("den {round} {n}"));
        [one, other]
    };
    site.pods.iter().zip(0..).map(start).collect()
}

fn finish_all(matches: Vec<[Client; 2]>) {
    matches.into_iter().for_each(|mut players| drop(finish(players.each_mut())));
}

fn assert_recovers(site: &Site, since: u64, matches: usize) {
    let is_well = |pod: &Server| {
        assert_eq!(pod.get("/RogueCloudServerHealth").status, 200);
        pod.metric("tenhertz_storage_queue") == 0.0 && pod.get("/ready").status == 200
    };
    eventually("every pod to recover", || site.pods.iter().all(is_well).then_some(()));
    let took = ticks(&site.pods[0]) - since;
    println!("recovered in {took} ticks");
    assert!(took <= RECOVERY_TICKS, "{took}");
    assert_eq!(site.query("SELECT count(*) FROM results"), [(2 * matches).to_string()]);
    assert_eq!(site.query("SELECT games FROM standings"), vec!["1"; 2 * matches]);
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn each_result_is_stored_once_soon_after_a_silent_failover() {
    let _postgres = Postgres::take();
    let relay = Relay::default();
    let site = Site::start_via(&[], |url| relay.open(url));
    let clock = &site.pods[0];

    // The commits go through in the end, but their answers are lost.
    let matches = start_matches(&site, 0);
    let (stall, began) = (StalledCommits::begin(), ticks(clock));
    let stalled = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    eventually("a stalled commit", || site.query(stalled).pop());
    thread::scope(|scope| {
        // Each sign-in writes a lease, so every connection for writing gets stuck.
        for (pod, n) in site.pods.iter().cycle().zip(0..18) {
            scope.spawn(move || pod.guest(&format!("guest{n}")));
        }
        finish_all(matches);
    });
    eventually("10 s to pass", || (ticks(clock) >= began + 100).then_some(()));
    assert_eq!(clock.metric("tenhertz_storage_queue"), 1.0);
    relay.fail_over();
    let failed_over = ticks(clock);
    drop(stall);
    assert_recovers(&site, failed_over, 3);

    // This time a transaction is cut off half-way, and keeps its locks.
    let matches = start_matches(&site, 1);
    relay.0.lock().unwrap().trigger = Some("INSERT INTO results");
    let failed_over = ticks(clock);
    finish_all(matches);
    assert_eq!(relay.failovers(), 2);
    assert_recovers(&site, failed_over, 6);
    site.pods.iter().for_each(|pod| await_metric(pod, "tenhertz_pods", 3.0));
}
