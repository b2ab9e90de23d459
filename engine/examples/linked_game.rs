//! A game without pictures, for the editor to attach to. Its guards watch a stranger who comes and goes.
//!
//! ```sh
//! BOTCHART_TOKEN=secret cargo run -p botchart --features link --example linked_game
//! BOTCHART_TOKEN=secret botchart-editor --attach 7370
//! ```

use std::time::Duration;

use botchart::link::Server;
use botchart::{Bindings, Crowd, Machine, Spawn};

const DT: f32 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let token = std::env::var("BOTCHART_TOKEN").map_err(|_| "set BOTCHART_TOKEN")?;
    let mut link = Server::listen(7370, &token)?;
    println!("Listening on port {}.", link.port());

    let machine = Machine::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/linked_game.json"))?;
    let distance = machine.var::<f32>("distance")?;
    let mut crowd = Crowd::new(&machine, &Bindings::new(), 0)?;
    for _ in 0..20 {
        crowd.spawn(&mut (), &Spawn::new())?;
    }

    loop {
        if !link.is_paused() {
            let time = crowd.time() as f32;
            crowd.write(distance, |slot| 20.0 + 18.0 * (time / 2.0 + slot as f32).sin())?;
            crowd.tick(&mut (), DT);
        }
        link.serve(&mut (), &mut [&mut crowd]);
        std::thread::sleep(Duration::from_secs_f32(DT));
    }
}
