//! The sandbox: a small 3D game in which machines play, with the editor beside it.

mod arguments;
mod broken_rules;
mod draft;
mod duel;
mod exploit;
mod failure;
mod game;
mod headless;
mod home;
mod net;
mod output;
mod recording;
mod reloader;
mod render;
mod window;

use std::process::ExitCode;

use arguments::{Arguments, Mode, Play};
use clap::Parser;
use failure::Failure;
use game::Game;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = match arguments.mode {
        Some(Mode::Duel(duel)) => duel::run(&duel),
        Some(Mode::Merge(merge)) => duel::merge(&merge),
        Some(Mode::Tune(tune)) => duel::tune(&tune),
        Some(Mode::Exploit(exploit)) => exploit::run(&exploit),
        Some(Mode::CopyOut { folder }) => home::copy_out(&home::Home::at(&folder)).map(output::say),
        None => play(&arguments.play),
    };
    result.map_or_else(
        |failure| {
            output::complain(&failure.message);
            ExitCode::from(failure.status)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn play(options: &Play) -> Result<(), Failure> {
    let draft =
        options.edit.then(|| options.homes.draft(&options.scenario, options.machines.as_deref()));
    let draft = draft.transpose()?;
    let mut game = match Game::open(options) {
        // A scenario that does not play yet is edited over an empty match.
        Err(_) if draft.is_some() => Game::empty(options)?,
        opened => opened?,
    };
    if options.sync_test {
        return headless::sync_test(&game, options);
    }
    match game.screenshot.take() {
        Some(output) => window::screenshot(&mut game, options, draft, &output)?,
        None if options.headless => headless::run(&mut game, options, &mut |_| ())?,
        None => window::run(&mut game, options, draft)?,
    }
    game.finish()
}
