//! Playing without a window.

use std::thread::sleep;
use std::time::{Duration, Instant};

use botchart_sandbox::{Input, TICK_RATE, World};

use crate::arguments::Play;
use crate::failure::Failure;
use crate::game::{self, Game};
use crate::{net, output};

const USUAL_TICKS: u64 = 60 * TICK_RATE as u64;

pub(crate) fn run(
    game: &mut Game,
    options: &Play,
    stepped: &mut dyn FnMut(&World),
) -> Result<(), Failure> {
    let end = match options.replay {
        Some(_) => options.ticks.unwrap_or(u64::MAX).min(game.session.tape().length),
        None => options.ticks.unwrap_or(USUAL_TICKS),
    };
    let mut due = Instant::now();
    while game.session.tick() < end {
        if options.realtime {
            sleep(due.saturating_duration_since(Instant::now()));
        }
        game.reload()?;
        let stand_in = |lockstep: &net::Lockstep| {
            net::stand_in(lockstep.player, game.session.tick(), options.away.as_ref())
        };
        let input = game.lockstep.as_ref().map_or(Input::default(), stand_in);
        if game.step(|| input, &mut *stepped)? {
            due += Duration::from_secs(1) / TICK_RATE;
        } else {
            sleep(Duration::from_millis(1));
            due = Instant::now();
        }
    }
    game.lockstep.as_mut().map_or(Ok(()), |lockstep| lockstep.close(game.session.world()))
}

pub(crate) fn sync_test(game: &Game, options: &Play) -> Result<(), Failure> {
    let mut world = game.session.world().clone();
    let rollbacks =
        net::sync_test(&mut world, options.ticks.unwrap_or(USUAL_TICKS), options.away.as_ref())?;
    if options.json {
        let mut report = game::report(&world, options.seed);
        report["rollbacks"] = rollbacks.into();
        output::say(report);
    } else {
        output::say(format_args!(
            "{}\nsync test passed, with {rollbacks} rollbacks",
            game::summary(&world)
        ));
    }
    Ok(())
}
