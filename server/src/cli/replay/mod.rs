//! `tenhertz replay`.

mod summary;

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Context;
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use tokio_util::sync::CancellationToken;
use warp::{
    Filter,
    http::{Uri, header},
    reply::Reply,
};

use crate::{
    base::Limits,
    config::Config,
    net,
    replay::{self, Reader},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file from /api/matches/ID/replay or `match --replays`
    file: PathBuf,

    /// Play its inputs through the rules again and compare, instead of showing it
    #[arg(long)]
    verify: bool,

    /// Tell the match as text, instead of showing it
    #[arg(long, conflicts_with_all = ["verify", "port"])]
    summary: bool,

    /// Tell only this player's moments in the summary, and include its figures
    #[arg(long, value_name = "NAME", requires = "summary", conflicts_with_all = ["verify", "port"])]
    player: Option<String>,

    /// The port on this machine to show it at [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true, conflicts_with = "verify")]
    port: u16,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let name = || args.file.display().to_string();
    let file = File::open(&args.file).with_context(name)?;
    if args.summary {
        let (games, player) = (Config::from_flags([])?.games()?, args.player.as_deref());
        let summary = replay::summarise(file, &games, player).with_context(name)?;
        return Ok(writeln!(io::stdout(), "{}", summary::tell(&summary, player)?)?);
    }
    if args.verify {
        let games = Config::from_flags([])?.games()?;
        let verified = replay::verify(file, &games).with_context(name)?;
        let mut out = io::stdout().lock();
        writeln!(
            out,
            "verified: {} ticks of {} play out as recorded",
            verified.ticks, verified.game
        )?;
        for place in verified.end.standings {
            writeln!(out, "{:>4}. {}, {}", place.rank, place.name.escape_debug(), place.score)?;
        }
        return Ok(());
    }
    let (id, packed) = repack(file).with_context(name)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(show(args.port, id, packed))
}

/// Checks a replay, and gives its match's id and the file in the one form that the viewer takes.
fn repack(file: File) -> anyhow::Result<(String, Bytes)> {
    let (header, reader) = Reader::open(file)?;
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    reader.copy_lines(|line| {
        packed
            .write_all(line)
            .and_then(|()| packed.write_all(b"\n"))
            .expect("memory takes any write");
    })?;
    let number: u64 = header.match_id.trim_start_matches('m').parse().unwrap_or(0);
    Ok((format!("m{number}"), packed.finish()?.into()))
}

/// Serves the viewer and the one replay until the process is interrupted.
async fn show(port: u16, id: String, packed: Bytes) -> anyhow::Result<()> {
    let listener = net::listen(&format!("127.0.0.1:{port}"), "--port").await?;
    let address = listener.local_addr()?;
    writeln!(io::stdout(), "watch it at http://{address}/watch?replay={id}\nCtrl-C stops.")?;
    let file = warp::path!("api" / "matches" / String / "replay").map(move |_| {
        let body = warp::reply::Response::new(packed.clone().into());
        // Tells the viewer to hide its links to the rest of a server.
        let body = warp::reply::with_header(body, "tenhertz-standalone", "true");
        warp::reply::with_header(body, header::CONTENT_TYPE, "application/gzip").into_response()
    });
    // There is nothing here but the replay.
    let viewer: Uri = format!("/watch?replay={id}").parse()?;
    let live =
        warp::path!("watch").and(warp::query()).and_then(async |query: HashMap<String, String>| {
            if query.contains_key("replay") { Err(warp::reject::not_found()) } else { Ok(()) }
        });
    let elsewhere =
        warp::path::end().or(warp::path!("database")).unify().or(live.untuple_one()).unify();
    let back = elsewhere.map(move || warp::redirect::temporary(viewer.clone()).into_response());
    let routes = net::any_of([file.boxed(), back.boxed(), net::files::viewer_routes()]);
    net::serve(listener, routes, Limits::standard(), CancellationToken::new()).await;
    Ok(())
}
