//! Gives the bots to a flight recorder.

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use botchart::record::Recorder;

use crate::Bots;
use crate::app::Phase;
use crate::brain::in_machine;

/// Records all bots for as long as it is there. Entities go by their [`Name`] in the recording.
#[derive(Resource, Clone, Debug)]
pub struct Record(pub Recorder);

/// Tells the [`Record`] where each entity with a `T` is, for the map: `PlacesPlugin(|it: &Transform| it.translation.into())`.
pub struct PlacesPlugin<T>(pub fn(&T) -> [f32; 3]);

impl<T: Component> Plugin for PlacesPlugin<T> {
    fn build(&self, app: &mut App) {
        let place = self.0;
        tell_of(app, move |recorder, entity, it| recorder.place(entity, place(it)));
    }
}

pub(crate) fn build(app: &mut App) {
    let start = |record: Res<Record>, mut bots: ResMut<Bots>| bots.population.record(&record.0);
    let stop = |mut bots: ResMut<Bots>| bots.population.stop_recording();
    let switches = (
        stop.run_if(resource_removed::<Record>),
        start.run_if(resource_exists_and_changed::<Record>),
    );
    app.add_systems(FixedUpdate, switches.chain().in_set(crate::BotSystems).before(Phase::Muster));
    tell_of(app, |recorder, entity, name: &Name| recorder.name(entity, name));
}

/// Tells of each `T` that has changed, and a new recorder of all.
fn tell_of<T: Component>(
    app: &mut App,
    tell: impl Fn(&Recorder, botchart::Entity, &T) + Send + Sync + 'static,
) {
    let changed = move |record: Res<Record>, all: Query<(Entity, Ref<T>)>| {
        for (entity, it) in all.iter().filter(|it| it.1.is_changed() || record.is_changed()) {
            tell(&record.0, in_machine(entity), &it);
        }
    };
    let despawned = |event: On<Despawn<T>>, record: Option<Res<Record>>| {
        record.iter().for_each(|record| record.0.forget(in_machine(event.entity)));
    };
    app.add_systems(FixedUpdate, changed.run_if(resource_exists::<Record>).in_set(Phase::Read))
        .add_observer(despawned);
}
