//! Writes a stretch of one bot's life as a script, which tells it what the game did and expects what it did.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::{Map, Value as Json};

use super::past::Deed;
use super::player::{self, Cast, Played, Player, Run};
use super::{Recording, StandIns};
use crate::compile::chart::{Raw, Shape};
use crate::game::crowd::playback;
use crate::game::record::format::Start;
use crate::program::Letter;
use crate::run::{Answer, Topic};
use crate::tools::script::{Call, Ending, Expect, Line, Options, Script, write_value};
use crate::{BotId, Entity, GameFunction, Machine, Problem, Role, Status, Text, Value};

struct Writer {
    entity: Entity,
    /// The one that its first line is for.
    machine: Option<Machine>,
    lines: Vec<Line>,
    /// What the bot has been told since its last run.
    next: Line,
    /// The values of its variables, as the script has them.
    values: Vec<Raw>,
    /// What holds after the last line, and whether that line expects it.
    standing: (Expect, bool),
    /// What the script has the game answer: by name, and then by the key under which that is set.
    answers: BTreeMap<String, Map<String, Json>>,
    peers: BTreeMap<String, Option<Map<String, Json>>>,
    holders: BTreeMap<String, Vec<u64>>,
}

pub(super) fn script(
    recording: &Recording,
    entity: Entity,
    ticks: RangeInclusive<u64>,
    stand_ins: &StandIns,
) -> Result<Script, Problem> {
    let lives = recording
        .lives()
        .iter()
        .filter(|life| life.entity == entity && life.first <= ticks.end().saturating_add(1));
    let life = lives
        .filter(|life| life.last.is_none_or(|last| last.saturating_add(1) >= *ticks.start()))
        .min_by_key(|life| life.first);
    let missing = || {
        Problem::error("unknown-bot", format!("the recording has no bot {entity} in those ticks"))
    };
    let (life, first) =
        life.map(|life| (life, life.first.max(*ticks.start()))).ok_or_else(missing)?;
    if ticks.is_empty() || ticks.start() > recording.ticks().end() {
        let (first, last) = recording.ticks().into_inner();
        let problem = Problem::error("range", "that stretch has no tick of the recording");
        return Err(problem.remedy(format!("its ticks are {first} to {last}")));
    }
    let track = recording.tracks.get(&life.track).ok_or_else(missing)?;
    // An edited machine may remember what the recorded one does not, so it plays from as far back as it can.
    let start = track.keyframe_before(if stand_ins.is_empty() {
        first.saturating_sub(1)
    } else {
        life.first
    });
    let mut player = Player::new(life.track, start.unwrap_or(track.first()));
    player.is_listening = true;
    let stand_in = |machine: &Machine| stand_ins.of(machine);
    let edit = (!stand_ins.is_empty()).then_some(&stand_in as player::Edit);
    while player.next(recording, first - 1, edit).map_or(true, |played| played.is_some()) {}

    let mut writer = Writer::new(entity);
    if let Some((cast, bot)) = find(&player, entity).filter(|_| first > life.first) {
        writer.restore(cast.shown(), bot);
    }
    while let Some(played) =
        player.next(recording, *ticks.end(), edit).unwrap_or(Some(Played::Nothing))
    {
        match (find(&player, entity), played) {
            (_, Played::Left(gone)) if gone == entity && !writer.lines.is_empty() => break,
            (Some((cast, bot)), played) => writer.follow(cast, bot, played),
            (None, Played::Keyframe(_)) if !writer.lines.is_empty() => break,
            (None, _) => {}
        }
    }
    writer.expect_standing();
    let (machine, script) = (writer.machine.ok_or_else(missing)?, Script::new("", writer.lines));
    // A broken rule may be the very fault to keep.
    let report = script.play(&machine, &[], &Options::default());
    let Some(failure) = report.problems.into_iter().find(|it| it.is_error() && it.code != "rule")
    else {
        return Ok(script);
    };
    let message = format!(
        "a script of this stretch would fail, since it depends on what other bots do (counting from its start: {})",
        failure.message
    );
    Err(Problem::error("unanswered", message)
        .remedy("choose a stretch that ends before that, or starts after it"))
}

fn find(player: &Player, entity: Entity) -> Option<(&Cast, BotId)> {
    player.cast.as_ref().and_then(|cast| Some((cast, cast.recorded.crowd.bot_of(entity)?)))
}

impl Writer {
    fn new(entity: Entity) -> Writer {
        let (lines, next, values, standing, answers, peers, holders) = Default::default();
        Writer { entity, machine: None, lines, next, values, standing, answers, peers, holders }
    }

    fn follow(&mut self, cast: &Cast, bot: BotId, played: Played) {
        let (run, recorded) = (cast.shown(), cast.recorded.crowd.machine());
        match played {
            Played::Spawned { bot: new, seed, values } if new == bot => {
                self.spawn(run, bot, seed, &player::given(recorded, run.crowd.machine(), &values))
            }
            Played::Inserted(new) if new == bot => self.restore(run, bot),
            Played::Keyframe(Start::Cut) | Played::Strayed(_) => self.restore(run, bot),
            Played::Keyframe(_) if self.lines.is_empty() => self.restore(run, bot),
            _ if self.lines.is_empty() => {}
            Played::Keyframe(Start::Reloaded) if cast.edited.is_none() => self.reload(run, bot),
            Played::Inputs => self.inputs(run, bot),
            // The script's bot sends its own messages to itself.
            Played::Event { bot: to, letter, is_message }
                if to == bot && !(is_message && letter.sender == self.entity) =>
            {
                self.next.send.push(event(recorded, run.crowd.machine(), &letter))
            }
            Played::TimeScale(of, scale) if of == bot => {
                self.next.time_scale = write_value(scale.into()).as_f64()
            }
            Played::Ended(task, status) if task.id.bot.id == bot => {
                let running = self
                    .standing
                    .0
                    .tasks
                    .iter()
                    .flatten()
                    .filter(|call| call.split('(').next() == Some(&task.name));
                let call = Call { name: task.name.clone(), args: task.args }.to_string();
                let key = match (running.clone().count(), running.filter(|it| **it == call).count())
                {
                    (0, _) => return,
                    (1, _) => task.name,
                    (_, 0 | 1) => call,
                    _ => format!(
                        "{call} in /{}",
                        recorded.find(task.state).map_or("", |it| &it.path)
                    ),
                };
                self.next.finish.insert(
                    key,
                    if status == Status::Success { Ending::Success } else { Ending::Failure },
                );
            }
            Played::Tick(dt) => {
                self.next.ticks = 1;
                self.next.dt = write_value(dt.into()).as_f64().filter(|&dt| dt != 0.1);
                self.hear(run, bot);
                self.end_line(run, bot);
            }
            _ => {}
        }
    }

    fn spawn(&mut self, run: &Run, bot: BotId, seed: u64, values: &[(Text, Value)]) {
        self.next
            .set
            .extend(values.iter().map(|&(name, value)| (name.to_string(), write_value(value))));
        self.hear(run, bot);
        self.next.spawn = std::mem::take(&mut self.next.set);
        (self.next.seed, self.next.entity) =
            (Some(playback::seed(&run.crowd) ^ seed), self.entity.get());
        self.end_line(run, bot);
    }

    fn restore(&mut self, run: &Run, bot: BotId) {
        self.expect_standing();
        let restore = run.crowd.save(bot).ok().and_then(|saved| serde_json::to_value(saved).ok());
        let entity = self.entity.get().filter(|_| self.lines.is_empty());
        // Its team's values do not come with it.
        let shared = run.crowd.machine().variables().iter().filter(|it| it.shared.is_some());
        let value = |it: &crate::Variable| {
            write_value(
                playback::cell(&run.crowd, it.place.cell, bot.index()).value(it.place.shape),
            )
        };
        let set = shared.map(|it| (it.name.clone(), value(it))).collect();
        self.lines.push(Line { entity, restore, set, ..Line::default() });
        (self.next, self.standing) = (Line::default(), (expectation(run, bot), true));
        self.remember_values(run, bot);
    }

    /// A line reloads before it sets, so what came before takes a line of its own.
    fn reload(&mut self, run: &Run, bot: BotId) {
        self.hear(run, bot);
        self.expect_standing();
        self.lines
            .extend(Some(std::mem::take(&mut self.next)).filter(|line| *line != Line::default()));
        self.next.files =
            run.crowd.machine().files().map(|(name, text)| (name.into(), text.into())).collect();
        self.next.reload = run.crowd.machine().files().next().map(|main| main.0.to_owned());
        self.end_line(run, bot);
    }

    fn inputs(&mut self, run: &Run, bot: BotId) {
        let chart = run.crowd.machine().chart();
        for (variable, known) in chart.variables.iter().zip(&mut self.values) {
            let raw = playback::cell(&run.crowd, variable.place.cell, bot.index());
            if std::mem::replace(known, raw) != raw {
                self.next
                    .set
                    .insert(variable.name.clone(), write_value(raw.value(variable.place.shape)));
            }
        }
        // The bot does not ask who else has a token that it is granted.
        for claim in chart.claims.iter().filter(|it| {
            playback::cell(&run.crowd, it.is_granted.cell, bot.index()) != Raw::default()
        }) {
            let keys = self
                .holders
                .keys()
                .filter(|key| key.split('(').next() == Some(&chart.tokens[claim.token].name));
            keys.cloned()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|key| self.set_holders(key, Vec::new()));
        }
    }

    /// Has the next line answer what the bot asked in the last run.
    fn hear(&mut self, run: &Run, bot: BotId) {
        let (chart, asked) = (run.crowd.machine().chart(), run.past.asked.borrow());
        let mut told: BTreeMap<&str, Map<String, Json>> = BTreeMap::new();
        for (_, answer, is_known) in asked.iter().filter(|it| it.0 == bot.index()) {
            let Answer { topic, name, args, words, .. } = answer;
            let fits =
                |it: &&GameFunction| it.name == *name && words.len().is_multiple_of(it.width());
            let json = match (topic, &args[..]) {
                (Topic::Condition, _) => Some((*words == [1]).into()),
                (Topic::Function, _) => chart.functions.iter().find(fits).map(|function| {
                    let value = (!words.is_empty()).then(|| function.item(words).next()).flatten();
                    write_value(value.unwrap_or(function.fields[0].1.default_value()))
                }),
                (Topic::List, _) => chart.lists.iter().find(fits).map(|list| {
                    let item = |words| {
                        Json::from_iter(
                            list.fields
                                .iter()
                                .map(|it| &it.0)
                                .zip(list.item(words).map(write_value)),
                        )
                    };
                    words.chunks_exact(list.width()).map(item).collect()
                }),
                (Topic::Holders, [argument]) => {
                    let key = if *argument == false.into() {
                        name.clone()
                    } else {
                        format!("{name}({argument})")
                    };
                    self.set_holders(
                        key,
                        answer
                            .entities()
                            .filter(|&it| it != self.entity)
                            .filter_map(Entity::get)
                            .collect(),
                    );
                    None
                }
                (_, &[Value::Entity(other)]) if *is_known => {
                    let peer = chart
                        .peers
                        .iter()
                        .find(|it| it.name == *name && it.shape.words() == words.len());
                    let value = peer
                        .filter(|_| *topic == Topic::Peer)
                        .map(|it| Raw::from_words(it.shape, words).value(it.shape));
                    self.set_peer(
                        other,
                        value.is_some() || *words == [1],
                        value.map(|value| (name, value)),
                    );
                    None
                }
                _ => None,
            };
            // Calls get answers of their own only where those differ.
            if let Some(json) = json {
                let own = told.entry(name).or_default();
                if *own.entry(name).or_insert_with(|| json.clone()) != json {
                    own.insert(Call { name: name.clone(), args: args.clone() }.to_string(), json);
                }
            }
        }
        for (name, own) in told {
            if self.answers.insert(name.to_owned(), own.clone()).as_ref() != Some(&own) {
                self.next.set.extend(own);
            }
        }
    }

    fn set_holders(&mut self, key: String, entities: Vec<u64>) {
        if self.holders.insert(key.clone(), entities.clone()).unwrap_or_default() != entities {
            self.next.holders.insert(key, entities);
        }
    }

    fn set_peer(&mut self, other: Entity, is_there: bool, value: Option<(&String, Value)>) {
        let Some(key) = other.get().filter(|_| other != self.entity).map(|it| it.to_string())
        else {
            return;
        };
        let known = self.peers.entry(key.clone()).or_default();
        let mut new = is_there.then(|| known.clone().unwrap_or_default());
        new.iter_mut()
            .zip(value)
            .for_each(|(row, (name, value))| _ = row.insert(name.clone(), write_value(value)));
        if std::mem::replace(known, new.clone()) != new {
            self.next.peers.insert(key, new);
        }
    }

    /// A line in which something happens expects that, and the one before it that it had not yet. Quiet ticks share a line.
    fn end_line(&mut self, run: &Run, bot: BotId) {
        let (mut line, now) = (std::mem::take(&mut self.next), expectation(run, bot));
        let did = run.past.deeds.iter().filter(|it| it.0 == bot.index() && it.1 == Deed::Did);
        let (actions, before) = (Vec::from_iter(did.map(|it| it.2.to_string())), &self.standing.0);
        let is_eventful =
            !actions.is_empty() || (&now.active, &now.tasks) != (&before.active, &before.tasks);
        let is_plain = line == Line { ticks: 1, dt: line.dt, ..Line::default() };
        match self.lines.last_mut() {
            Some(last)
                if !is_eventful
                    && !self.standing.1
                    && is_plain
                    && last.dt == line.dt
                    && last.ticks > 0 =>
            {
                last.ticks += 1
            }
            _ => {
                if is_eventful {
                    self.expect_standing();
                    line.expect = Some(Expect {
                        actions: now.actions.as_ref().map(|_| actions),
                        ..now.clone()
                    });
                }
                self.lines.push(line);
            }
        }
        self.standing = (now, is_eventful);
        self.remember_values(run, bot);
    }

    fn expect_standing(&mut self) {
        if let (Some(last), (expect, false)) = (self.lines.last_mut(), &self.standing) {
            last.expect = Some(expect.clone());
        }
        self.standing.1 = true;
    }

    fn remember_values(&mut self, run: &Run, bot: BotId) {
        self.machine.get_or_insert_with(|| run.crowd.machine().clone());
        let variables = run.crowd.machine().variables().iter();
        self.values =
            variables.map(|it| playback::cell(&run.crowd, it.place.cell, bot.index())).collect();
    }
}

/// Where the bot stands, with no action.
fn expectation(Run { crowd, .. }: &Run, bot: BotId) -> Expect {
    let machine = crowd.machine();
    let leaves = crowd.leaves(bot).into_iter().flatten().map(|leaf| format!("/{}", leaf.path));
    let tasks = crowd
        .tasks(bot)
        .unwrap_or_default()
        .into_iter()
        .map(|it| Call { name: it.name, args: it.args }.to_string());
    let outputs =
        machine.variables().iter().filter(|it| it.role == Role::Output && it.shared.is_none());
    let value = |it: &crate::Variable| {
        write_value(playback::cell(crowd, it.place.cell, bot.index()).value(it.place.shape))
    };
    Expect {
        active: Some(leaves.collect()),
        vars: outputs.map(|it| (it.name.clone(), value(it))).collect(),
        actions: (!machine.actions().is_empty()).then(Vec::new),
        tasks: (!machine.tasks().is_empty()).then(|| tasks.collect()),
        ..Expect::default()
    }
}

/// With the fields that `shown` has too.
fn event(recorded: &Machine, shown: &Machine, letter: &Letter) -> Json {
    let kept = shown.program().events.fields_of(&shown.program().events.blank(letter.name));
    let fields = recorded.program().events.fields_of(letter).iter();
    let fields = fields.filter(|field| {
        kept.iter().any(|it| it.name == field.name && Shape::of(&it.ty) == Shape::of(&field.ty))
    });
    let mut members = Map::from_iter([("event".to_owned(), letter.name.as_str().into())]);
    members.extend(letter.sender.get().map(|sender| ("sender".to_owned(), sender.into())));
    members.extend(fields.map(|field| (field.name.to_string(), write_value(field.read(letter)))));
    if members.len() == 1 { letter.name.as_str().into() } else { members.into() }
}
