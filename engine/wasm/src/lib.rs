//! The soldier benchmark's checksum, for `check.mjs` to call.

#[path = "../../benches/soldier/workload.rs"]
mod workload;

use botchart::{Bindings, Crowd, Machine, Problems, Spawn};

const SOLDIER: &str = include_str!("../../benches/soldier/soldier.json");
/// What each leaf state adds to the checksum.
const CODES: [(&str, u32); 6] = [
    ("chase", 1),
    ("strafe", 2),
    ("seek_cover", 3),
    ("in_cover", 4),
    ("shoot", 16),
    ("reload", 32),
];

// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
pub extern "C" fn soldier_checksum(bots: usize, ticks: u32) -> u32 {
    play(bots, ticks).expect("the soldier runs")
}

fn play(bots: usize, ticks: u32) -> Result<u32, Problems> {
    let machine = Machine::from_json(SOLDIER)?;
    let mut crowd = Crowd::new(&machine, &Bindings::new(), 0)?;
    let bots = (0..bots).map(|_| crowd.spawn(&mut (), &Spawn::new()));
    let bots = bots.collect::<Result<Vec<_>, _>>()?;
    let (ammo, speed, mut checksum) = (machine.var("ammo")?, machine.var("speed")?, 0);
    for tick in 1..=ticks {
        for (slot, inputs) in workload::changes(tick, bots.len(), 0) {
            crowd.set(bots[slot], machine.var("distance")?, inputs.distance)?;
            crowd.set(bots[slot], machine.var("health")?, inputs.health)?;
            crowd.set(bots[slot], machine.var("visible")?, inputs.visible)?;
            crowd.set(bots[slot], machine.var("has_weapon")?, inputs.has_weapon)?;
            crowd.set(bots[slot], machine.var("cover_near")?, inputs.cover_near)?;
        }
        crowd.tick(&mut (), workload::DT);
        for &bot in &bots {
            let leaves = crowd.leaves(bot)?;
            let codes = leaves.filter_map(|leaf| CODES.iter().find(|code| code.0 == leaf.name));
            let states = codes.map(|code| code.1).sum();
            checksum =
                workload::fold(checksum, states, crowd.get(bot, ammo)?, crowd.get(bot, speed)?);
        }
    }
    Ok(checksum)
}
