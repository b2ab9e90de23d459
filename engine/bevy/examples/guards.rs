//! Guards on a line, without a window. Edit `examples/assets/guard.json` while it runs.

use std::time::Duration;

use bevy_app::{ScheduleRunnerPlugin, TaskPoolPlugin, prelude::*};
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, prelude::*};
use botchart::Text;
use botchart::typed::{Calls, Events, Vars};
use botchart_bevy::{Action, BotApp, BotSystems, BotchartPlugin, Bots, Brain, Task, ToBot};

#[derive(Component, Default, Vars)]
struct Senses {
    /// Metres to the stranger.
    distance: f32,
}

#[derive(Component, Default, Vars)]
struct Gait {
    /// Metres a second.
    speed: f32,
}

#[derive(Events)]
struct Alarm;

/// Calls out.
#[derive(Calls)]
struct Say {
    words: Text,
}

/// Walks to a place on the line.
#[derive(Calls)]
struct WalkTo {
    place: f32,
}

#[derive(Component)]
struct Position(f32);

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/assets");

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        bevy_log::LogPlugin::default(),
        ScheduleRunnerPlugin::run_loop(Duration::from_millis(16)),
        TimePlugin,
        AssetPlugin { file_path: ASSETS.to_owned(), ..Default::default() },
        BotchartPlugin::default(),
    ))
    .add_bot_inputs::<Senses>()
    .add_bot_outputs::<Gait>()
    .add_bot_events::<Alarm>()
    .add_bot_actions::<Say>()
    .add_bot_tasks::<WalkTo>()
    .add_systems(Startup, spawn)
    .add_systems(FixedUpdate, (sense.before(BotSystems), (speak, walk).after(BotSystems)));
    app.world().resource::<Bots>().vocabulary().save(format!("{ASSETS}/game.json"))?;
    #[cfg(feature = "link")]
    if let Ok(token) = std::env::var("BOTCHART_TOKEN") {
        app.add_plugins(botchart_bevy::LinkPlugin::listen(7370, &token)?);
    }
    app.run();
    Ok(())
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    for place in [-10.0, 0.0, 10.0] {
        let brain = Brain(assets.load("guard.json"));
        commands.spawn((brain, Position(place), Senses::default(), Gait::default()));
    }
}

fn sense(time: Res<Time>, mut guards: Query<(&Position, &mut Senses)>) {
    let stranger = 20.0 * time.elapsed_secs().cos();
    for (position, mut senses) in &mut guards {
        senses.distance = (position.0 - stranger).abs();
    }
}

fn speak(mut actions: MessageReader<Action<Say>>, mut alarms: MessageWriter<ToBot<Alarm>>) {
    for Action { bot, call, .. } in actions.read() {
        println!("{bot}: {}", call.words);
        alarms.write(ToBot::new(*bot, Alarm));
    }
}

fn walk(
    time: Res<Time>,
    tasks: Query<&mut Task<WalkTo>>,
    mut guards: Query<(&mut Position, &Gait)>,
) {
    for mut task in tasks {
        let Ok((mut position, gait)) = guards.get_mut(task.bot) else { continue };
        let (left, stride) = (task.call.place - position.0, gait.speed.abs() * time.delta_secs());
        position.0 += left.clamp(-stride, stride);
        if left.abs() <= stride {
            println!("{} has arrived.", task.bot);
            task.succeed();
        }
    }
}
