//! A steady tick allocates nothing.

use botchart::{BotId, Crowd, Event, Machine, Spawn};
use botchart_tests::game::careless_game;
use botchart_tests::generate::{Reach, Sketch};
use botchart_tests::trial::{check, seeds};

/// Plays some ticks, and then the very same again with the room that they have made. Returns the allocations of that.
fn allocations(machine: &Machine, size: usize) -> Result<u64, String> {
    let mut crowd = Crowd::new(machine, &careless_game(), 1).unwrap();
    let bots: Vec<BotId> =
        (0..size).map(|_| crowd.spawn(&mut (), &Spawn::new()).unwrap()).collect();
    let (Ok(a), Ok(x)) = (machine.var::<bool>("a"), machine.var::<f32>("x")) else { return Ok(0) };
    let (events, start) = (
        [Event::new("go"), Event::new("stop"), Event::new("hit").with("amount", 2.0)],
        crowd.clone(),
    );
    let play = |crowd: &mut Crowd| {
        for tick in 0..20 {
            crowd.write(a, |slot| (slot + tick) % 3 == 0).unwrap();
            crowd.set(bots[tick % size], x, tick as f32 % 5.0).unwrap();
            _ = crowd.send(bots[tick % size], &events[tick % 3]);
            crowd.tick(&mut (), 0.125);
            if let Some(fault) = crowd.faults().first() {
                return Err(format!("a fault: {}", fault.message));
            }
        }
        Ok(())
    };
    // Twice, since buffers that take turns must each have grown.
    for _ in 0..2 {
        play(&mut crowd)?;
        crowd.tick(&mut (), 0.125);
        crowd.clone_from(&start);
    }
    let mut outcome = Ok(());
    let count = allocation_counter::measure(|| outcome = play(&mut crowd)).count_total;
    outcome.map(|()| count)
}

#[test]
fn a_steady_tick_allocates_nothing_with_any_feature() {
    for seed in seeds(9) {
        let sketch =
            Sketch::new(seed, [Reach::Core, Reach::Alone, Reach::Social][seed as usize % 3]);
        check(seed, &sketch.files(), |machine, _| {
            [1, 70].into_iter().try_for_each(|size| match allocations(machine, size)? {
                0 => Ok(()),
                count => Err(format!("allocations: {count} with {size} bots")),
            })
        });
    }
}
