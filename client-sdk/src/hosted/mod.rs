//! Playing in the server's sandbox, where the imports of `bot.wit` take the place of a socket.

use std::{panic, process::ExitCode, sync::Arc};

use crate::{Bot, Client, Event};

pub(crate) use tenhertz::bot::host;

// The world's one export is the program's own `main`, so only the imports are used.
wit_bindgen::generate!({ path: "src/hosted/bot.wit", world: "program" });

/// Plays `bot` for the one match that the sandbox has started it for.
///
/// Make it the last line of `fn main() -> ExitCode`.
pub fn run(bot: impl Bot) -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        let cause = format!("panic: {}", panic.payload_as_str().unwrap_or("no message"));
        let place = panic.location();
        host::fail(&cause, place.map(|at| at.file()), place.map(|at| at.line()));
    }));
    match play(bot) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            host::fail(&cause, None, None);
            ExitCode::FAILURE
        }
    }
}

fn play(bot: impl Bot) -> Result<(), String> {
    host::want_deltas();
    let mut client = Client::new(bot, |path| host::fetch(path).map(Arc::from));
    let mut has_started = false;
    while let Some(text) = host::receive() {
        match client.receive(&text).map_err(|error| error.to_string())? {
            Event::Start(_) => has_started = true,
            Event::Ignored if !has_started => {
                let game = client.bot().game();
                return Err(format!("this bot plays {game}, but the match is of another game"));
            }
            Event::Refused(refusal) => crate::system::log(crate::Error::Refused(refusal)),
            _ => {}
        }
        client.respond().iter().for_each(|message| host::send(message));
    }
    Ok(())
}
