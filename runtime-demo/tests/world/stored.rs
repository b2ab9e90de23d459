//! The scenario in the repository's `tests/stored`, which every later version must open.

use std::path::Path;

use botchart_sandbox::{Folders, World};

use crate::stage::{Play, load};

#[test]
fn the_scenario_of_format_1_opens_and_plays() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored/1/yard.scenario.json");
    let scenario = load(&Folders::new(stored, None).unwrap());
    assert_eq!(scenario.spec().weapon("sling").map(|sling| sling.pellets), Some(2));
    let sniffs = |world: &World| {
        let mut crowds = world.crowds().into_iter().map(|brains| brains.crowd);
        crowds.any(|crowd| crowd.count(crowd.machine().state("sniff").unwrap()) > 0)
    };
    assert!(World::new(&scenario, 1).play_until(5, sniffs));
}
