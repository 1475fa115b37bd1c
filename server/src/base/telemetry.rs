//! The log and the metrics.

use std::{
    io::{self, IsTerminal},
    sync::OnceLock,
};

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tenhertz_shared::wire::ErrorCode;
use tracing::Level;
use tracing_subscriber::{
    filter::{Targets, filter_fn},
    prelude::*,
};

/// Bounds of the timing histograms, in seconds, finest around what a tick should take.
const BUCKETS: &[f64] = &[
    0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.003, 0.004, 0.006, 0.008, 0.01, 0.0125, 0.015, 0.02,
    0.03, 0.05, 0.1, 0.25, 1.0,
];

/// Counters without labels, which are shown from the start so that a rate can be taken of them.
const COUNTERS: &[(&str, &str)] = &[
    ("tenhertz_tick_overruns_total", "Ticks that were missed"),
    ("tenhertz_skipped_views_total", "Views replaced by a newer one before they were sent"),
    ("tenhertz_room_panics_total", "Rooms closed by a panic"),
    ("tenhertz_accept_errors_total", "Connections that could not be accepted"),
    ("tenhertz_results_stored_total", "Results stored"),
    ("tenhertz_results_lost_total", "Results given up on"),
    ("tenhertz_storage_retries_total", "Attempts to store results that will be repeated"),
    ("tenhertz_directory_errors_total", "Queries for leases that failed"),
    ("tenhertz_peer_errors_total", "Calls to other pods that failed"),
];

const GAUGES: &[(&str, &str)] = &[
    ("tenhertz_connections", "Open WebSockets"),
    ("tenhertz_http_connections", "Open HTTP connections"),
    ("tenhertz_players", "Players, connected or within their grace"),
    ("tenhertz_rooms", "Open rooms"),
    ("tenhertz_storage_queue", "Results waiting for the database"),
    ("tenhertz_pods", "Servers on this PostgreSQL, this one included"),
    ("tenhertz_relays", "Open connections to other pods"),
    ("tenhertz_load", "The share of recent time spent working, from 0 to 1"),
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

static METRICS: OnceLock<PrometheusHandle> = OnceLock::new();

/// Sends the log, and any panic, to standard error.
pub(crate) fn start_log(format: LogFormat) {
    let asked = std::env::var("RUST_LOG").ok().and_then(|filter| filter.parse::<Targets>().ok());
    let filter = asked.unwrap_or_else(|| {
        Targets::new().with_target("tenhertz", Level::INFO).with_default(Level::ERROR)
    });
    let layer = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let layer = match format {
        LogFormat::Text => layer.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    // Below the level of errors, libraries log what they are given, such as a line of `.pgpass`.
    let is_safe =
        filter_fn(|line| line.target().starts_with("tenhertz") || *line.level() == Level::ERROR);
    tracing_subscriber::registry().with(layer).with(filter).with(is_safe).init();
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        tracing::error!(%backtrace, "{panic}");
    }));
}

/// Starts to keep metrics. They belong to the process, however many servers run in it.
pub(crate) fn start_metrics() {
    METRICS.get_or_init(|| {
        let builder = PrometheusBuilder::new().set_buckets(BUCKETS).expect("there are buckets");
        let handle = builder.install_recorder().expect("nothing else installs a recorder");
        for &(name, help) in COUNTERS {
            metrics::describe_counter!(name, help);
            metrics::counter!(name).increment(0);
        }
        for &(name, help) in GAUGES {
            metrics::describe_gauge!(name, help);
            metrics::gauge!(name).increment(0);
        }
        metrics::describe_counter!("tenhertz_refusals_total", "Errors sent, by code");
        metrics::describe_histogram!("tenhertz_tick_seconds", "The game thread's work in a tick");
        metrics::describe_histogram!(
            "tenhertz_tick_phase_seconds",
            "The same, and routing, by phase"
        );
        handle
    });
}

/// Folds samples into their histograms, without which they would pile up between scrapes.
pub(crate) fn upkeep() {
    METRICS.get().into_iter().for_each(PrometheusHandle::run_upkeep);
}

pub(crate) fn render() -> String {
    METRICS.get().map(PrometheusHandle::render).unwrap_or_default()
}

pub(crate) fn count_refusal(code: ErrorCode) {
    metrics::counter!("tenhertz_refusals_total", "code" => code.to_string()).increment(1);
}
