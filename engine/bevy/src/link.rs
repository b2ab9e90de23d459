//! Lets the editor attach.

use bevy_app::{App, FixedUpdate, Last, Plugin};
use bevy_asset::AssetPlugin;
use bevy_asset::io::file::FileAssetReader;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, Virtual};
use botchart::Problem;
use botchart::link::Server;

use crate::app::Phase;
use crate::bots::{self, Bots};

/// Opens the debug link. While the editor has the game paused, so is Bevy's virtual time.
pub struct LinkPlugin {
    port: u16,
    /// A plugin is built through a shared reference.
    server: std::sync::Mutex<Option<Server>>,
}

#[derive(Resource)]
struct Link {
    server: Server,
    /// Whether it was the link that stopped the clock.
    holds_time: bool,
}

impl LinkPlugin {
    /// Listens on `port` of 127.0.0.1, or on a free one if that is 0, for an editor that knows `token`.
    pub fn listen(port: u16, token: &str) -> Result<LinkPlugin, Problem> {
        let server = Server::listen(port, token)?;
        Ok(LinkPlugin { port: server.port(), server: Some(server).into() })
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.port
    }
}

impl Plugin for LinkPlugin {
    fn build(&self, app: &mut App) {
        let Some(mut server) = self.server.lock().ok().and_then(|mut server| server.take()) else {
            return;
        };
        if let Some(assets) = app.get_added_plugins::<AssetPlugin>().first() {
            server.set_folder(FileAssetReader::get_base_path().join(&assets.file_path));
        }
        app.insert_resource(Link { server, holds_time: false })
            .add_systems(FixedUpdate, serve.in_set(Phase::Tick).after(bots::tick))
            .add_systems(Last, serve);
    }
}

fn serve(world: &mut World) {
    Bots::scope(world, |world, Bots { population, vocabulary, .. }| {
        world.resource_scope(|world, mut link: Mut<Link>| {
            population.with_crowds(|crowds| {
                link.server.serve_with(world, crowds, |_, machine| vocabulary.check(machine))
            });
            link.hold_time(world);
        });
    });
}

impl Link {
    fn hold_time(&mut self, world: &mut World) {
        let mut time = world.resource_mut::<Time<Virtual>>();
        if self.server.is_paused() {
            self.holds_time |= !time.is_paused();
            time.pause();
            // Or else the ticks that this frame still owes would run on past a breakpoint.
            let mut fixed = world.resource_mut::<Time<Fixed>>();
            let owed = fixed.overstep();
            fixed.discard_overstep(owed);
        } else if std::mem::take(&mut self.holds_time) {
            time.unpause();
        }
    }
}
