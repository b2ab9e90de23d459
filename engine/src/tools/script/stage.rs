//! The bots that a script plays on, and what a line does to them.

use serde_json::{Map, Value as Json};

use super::game::{self, Call, Game};
use super::{Ending, Line, Options, peers};
use crate::base::limits;
use crate::document::json::pointer;
use crate::{
    BotId, Crowd, Error, Event, Machine, Problem, Problems, Spawn, State, Status, Trace, Type,
    Value, Variable,
};

const SENDER: &str = "sender";
/// The bots from whose memory that of all is worked out.
const SAMPLE: usize = 4_096;

/// The bots of a script that is being played. Its methods tell of the first bot.
pub struct Stage {
    pub(super) crowd: Crowd<Game>,
    pub(super) game: Game,
    pub(super) bots: Vec<BotId>,
}

impl Stage {
    /// The machine that is running.
    pub fn machine(&self) -> &Machine {
        self.crowd.machine()
    }

    /// How many ticks have run.
    pub fn ticks(&self) -> u64 {
        self.crowd.ticks()
    }

    /// The paths of the active leaf states.
    pub fn active(&self) -> Vec<&str> {
        self.leaves(self.bots[0])
    }

    /// Each variable's name and value.
    pub fn variables(&self) -> Vec<(&str, Value)> {
        let names = self.machine().variables().iter().map(|variable| variable.name.as_str());
        names.filter_map(|name| Some((name, self.value(self.bots[0], name).ok()?))).collect()
    }

    /// The actions of the current line, up to 10,000.
    pub fn actions(&self) -> &[Call] {
        self.actions_of(self.bots[0])
    }

    /// The running tasks.
    pub fn tasks(&self) -> Vec<Call> {
        self.tasks_of(self.bots[0])
    }

    /// The last tick's trace, under [`Options::trace`].
    pub fn trace(&self) -> Option<&Trace> {
        self.crowd.trace()
    }

    pub(super) fn new(
        machine: &Machine,
        lines: &[Line],
        options: &Options,
    ) -> Result<Self, Problems> {
        let first = &lines.first().cloned().unwrap_or_default();
        let mut crowd = Crowd::new(machine, &game::bindings(machine), options.seed)?;
        crowd.observe(options.coverage);
        let mut stage = Self { crowd, game: Game::default(), bots: Vec::new() };
        stage.prepare(first);
        let mut spawn = Spawn::new();
        for (name, value) in stage.values(&first.spawn, "/spawn")? {
            spawn = spawn.set_named(name, value);
        }
        for entity in peers::other_entities(lines).take(options.bots.max(1)) {
            spawn = spawn.entity(entity);
            stage.bots.push(stage.crowd.spawn(&mut stage.game, &spawn)?);
            if stage.bots.len() == SAMPLE {
                stage.check_room(options.bots)?;
            }
        }
        stage.crowd.watch(options.trace.then_some(stage.bots[0]));
        Ok(stage)
    }

    fn check_room(&self, bots: usize) -> Result<(), Problem> {
        let each = self.crowd.bytes().div_ceil(self.bots.len());
        let most = (limits::SCRIPT_CROWD_BYTES / each).max(SAMPLE);
        if bots <= most {
            return Ok(());
        }
        let message = format!(
            "{bots} bots of `{}`, at {each} bytes each, are past the limit of {} MiB",
            self.machine().name(),
            limits::SCRIPT_CROWD_BYTES >> 20
        );
        Err(Problem::error("limit", message).remedy(format!("play it on at most {most} bots")))
    }

    /// Keeps a few more actions than `line` expects, so that a surplus shows.
    pub(super) fn prepare(&mut self, line: &Line) {
        let expected = line.expect.as_ref().and_then(|expect| expect.actions.as_ref());
        self.game.keep = expected.map_or(0, |actions| actions.len() + 5);
    }

    pub(super) fn leaves(&self, bot: BotId) -> Vec<&str> {
        self.crowd.leaves(bot).into_iter().flatten().map(State::label).collect()
    }

    pub(super) fn value(&self, bot: BotId, name: &str) -> Result<Value, Error> {
        self.crowd.get(bot, self.machine().var(name)?)
    }

    pub(super) fn actions_of(&self, bot: BotId) -> &[Call] {
        self.game.actions.get(&bot.index()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn tasks_of(&self, bot: BotId) -> Vec<Call> {
        let tasks = self.crowd.tasks(bot).unwrap_or_default();
        tasks.into_iter().map(|task| Call { name: task.name, args: task.args }).collect()
    }

    /// Reads the value for the variable `name`, which is a key of the object at `base`.
    pub(super) fn read_value(&self, name: &str, json: &Json, base: &str) -> Result<Value, Problem> {
        let (variables, conditions) = (self.machine().variables(), self.machine().conditions());
        let found =
            variables.binary_search_by(|variable: &Variable| variable.name.as_str().cmp(name));
        let read = match found {
            Ok(index) => {
                Value::from_json(&variables[index].ty, json).map_err(|cause| misfit(name, &cause))
            }
            Err(_) => {
                let known = variables.iter().map(|variable| &variable.name);
                Err(Problem::error(
                    "unknown-variable",
                    format!("the machine has no variable `{name}`"),
                )
                .remedy("name one of its `vars`, or set a condition of the game that it asks")
                .suggest(name, known.chain(conditions.iter().map(|asked| &asked.name))))
            }
        };
        read.map_err(|problem| problem.at(pointer(base, name)))
    }

    /// Notes the answers to the game's conditions, and returns the values for variables.
    fn values<'a>(
        &mut self,
        given: &'a Map<String, Json>,
        base: &str,
    ) -> Result<Vec<(&'a str, Value)>, Problems> {
        let (mut values, mut problems) = (Vec::new(), Problems::default());
        for (name, json) in given {
            let is_condition = self.machine().conditions().iter().any(|asked| asked.name == *name);
            match (is_condition, json) {
                (true, Json::Bool(answer)) => _ = self.game.answers.insert(name.clone(), *answer),
                (true, _) => {
                    problems.push(misfit(name, "expected true or false").at(pointer(base, name)))
                }
                (false, _) => match self.read_value(name, json, base) {
                    Ok(value) => values.push((name.as_str(), value)),
                    Err(problem) => problems.push(problem),
                },
            }
        }
        if problems.is_empty() { Ok(values) } else { Err(problems) }
    }

    pub(super) fn set(&mut self, given: &Map<String, Json>) -> Result<(), Problems> {
        for (name, value) in self.values(given, "/set")? {
            let variable = self.machine().var::<Value>(name)?;
            self.bots.iter().try_for_each(|&bot| self.crowd.set(bot, variable, value))?;
        }
        Ok(())
    }

    /// Ends the tasks that `written` names. Returns a bot that has no such task, if there is one.
    pub(super) fn finish(&mut self, written: &str, ending: Ending) -> Option<BotId> {
        let status = if ending == Ending::Success { Status::Success } else { Status::Failure };
        let mut idle = None;
        for &bot in &self.bots {
            let mut ended = false;
            for task in self.crowd.tasks(bot).unwrap_or_default() {
                if (Call { name: task.name, args: task.args }).matches(written) {
                    ended |= self.crowd.finish(&mut self.game, task.id, status);
                }
            }
            idle = idle.or((!ended).then_some(bot));
        }
        idle
    }

    /// Sends the event at `place`. One that the machine does not declare comes back as a warning.
    pub(super) fn send(
        &mut self,
        written: &Json,
        place: &str,
    ) -> Result<Option<Problem>, Problems> {
        let Some(name) = written.as_str().or(written["event"].as_str()) else {
            return Err(Problem::error("wrong-type", "this is not an event")
                .remedy(r#"write a name, or an object such as {"event": "damaged", "amount": 5}"#)
                .at(place)
                .into());
        };
        let (event, warning) = self.event(name, written, place)?;
        let sent = self.bots.iter().try_for_each(|&bot| self.crowd.send(bot, &event));
        sent.map_err(|error| {
            Problem::error("send", error.to_string()).remedy("tick in between").at(place)
        })?;
        Ok(warning)
    }

    fn event(
        &self,
        name: &str,
        written: &Json,
        place: &str,
    ) -> Result<(Event, Option<Problem>), Problem> {
        let events = self.machine().events();
        let declared = events.iter().find(|event| event.name == name);
        let read = |field: &str, ty: &Type, json: &Json| {
            Value::from_json(ty, json)
                .map_err(|cause| misfit(field, &cause).at(pointer(place, field)))
        };
        // As in an expression, a declared field of that name comes first.
        let has_field =
            declared.is_some_and(|event| event.fields.iter().any(|field| field.0 == SENDER));
        let mut event = Event::new(name);
        if !has_field && let Value::Entity(sender) = read(SENDER, &Type::Entity, &written[SENDER])?
        {
            event = event.sent_by(sender);
        }
        let Some(declared) = declared else {
            let warning = Problem::warning(
                "undeclared-event",
                format!("the machine declares no event `{name}`"),
            )
            .remedy("declare it in `events`; it is delivered all the same")
            .suggest(name, events.iter().map(|event| &event.name));
            return Ok((event, Some(warning.at(place))));
        };
        for (field, json) in written
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| *key != "event" && (has_field || *key != SENDER))
        {
            let Some((_, ty)) = declared.fields.iter().find(|(known, _)| known == field) else {
                return Err(Problem::error(
                    "unknown-key",
                    format!("the event `{name}` has no field `{field}`"),
                )
                .remedy("remove it, or declare it in the machine's `events`")
                .suggest(field, declared.fields.iter().map(|(known, _)| known))
                .at(pointer(place, field)));
            };
            event = event.with(field, read(field, ty, json)?);
        }
        Ok((event, None))
    }
}

pub(super) fn misfit(name: &str, cause: &str) -> Problem {
    Problem::error("wrong-type", format!("`{name}`: {cause}")).remedy("give a value of its type")
}
