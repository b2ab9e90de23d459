//! The bots that a script plays on, and what a line does to them.

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::game::{self, Call, Game};
use super::values::read_value;
use super::{Ending, Line, Options, answers, peers};
use crate::base::limits;
use crate::document::json::pointer;
use crate::game::crowd::commons;
use crate::{
    BotId, Crowd, Error, Event, Machine, Problem, Problems, SavedBot, Spawn, State, Status, Trace,
    Type, Value, Variable,
};

const SENDER: &str = "sender";
/// The bots from whose memory that of all is worked out.
const SAMPLE: usize = 4_096;
const MOST_BOTS: usize = 1_000_000;

/// The bots of a script that is being played. Its methods tell of the first bot.
pub struct Stage {
    pub(super) crowd: Crowd<Game>,
    pub(super) game: Game,
    pub(super) bots: Vec<BotId>,
    /// The index of the one bot that the current line is about.
    chosen: Option<usize>,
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
        let mut crowd =
            Crowd::new(machine, &game::bindings(machine), first.seed.unwrap_or(options.seed))?;
        crowd.observe(options.coverage);
        crowd.check_rules(true);
        options.recorder.iter().for_each(|recorder| crowd.record(recorder));
        let mut stage = Self { crowd, game: Game::default(), bots: Vec::new(), chosen: None };
        stage.keep_actions(first);
        if first.restore.is_some() {
            return Ok(stage);
        }
        if first.entity.is_some() {
            stage.set_peers(&first.peers)?;
            stage.set_holders(&first.holders)?;
        }
        let count = options.bots.max(first.bots.unwrap_or(1) as usize);
        if count > MOST_BOTS.max(options.bots) {
            let problem =
                Problem::error("limit", format!("this is past the limit of {MOST_BOTS} bots"));
            return Err(problem.remedy("ask for fewer").at("/bots").into());
        }
        let mut spawn = Spawn::new();
        for (name, value) in stage.values(&first.spawn, "/spawn")? {
            spawn = spawn.set_named(name, value);
        }
        for entity in peers::own_entities(lines).take(count.max(1)) {
            spawn = spawn.entity(entity);
            stage.bots.push(stage.crowd.spawn(&mut stage.game, &spawn)?);
            if stage.bots.len() == SAMPLE {
                stage.check_room(count)?;
            }
        }
        stage.crowd.watch(options.trace.then_some(stage.bots[0]));
        Ok(stage)
    }

    pub(super) fn copy(&self) -> Stage {
        Stage {
            crowd: self.crowd.clone(),
            game: self.game.clone(),
            bots: self.bots.clone(),
            ..*self
        }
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

    /// Replaces all bots by a saved one.
    pub(super) fn restore(&mut self, saved: &Json, is_traced: bool) -> Result<(), Problem> {
        let refusal = |cause: String| {
            Problem::error("restore", cause).remedy("write the script again").at("/restore")
        };
        let saved = SavedBot::deserialize(saved)
            .map_err(|error| refusal(format!("this is not a saved bot: {error}")))?;
        for bot in self.bots.drain(..) {
            self.crowd.take(bot).map_err(|error| refusal(error.to_string()))?;
        }
        let bot = self
            .crowd
            .insert(&mut self.game, &saved)
            .map_err(|error| refusal(error.to_string()))?;
        self.bots.push(bot);
        commons::grant_tokens(&mut self.crowd);
        self.crowd.watch(is_traced.then_some(bot));
        Ok(())
    }

    /// Makes the line be about the bot with that index, or about all.
    pub(super) fn choose(&mut self, bot: Option<u32>) -> Result<(), Problem> {
        self.chosen = bot.map(|index| index as usize);
        let Some(index) = self.chosen.filter(|&index| index >= self.bots.len()) else {
            return Ok(());
        };
        let message = format!(
            "there is no bot {index}: the script is played on {}, counted from 0",
            self.bots.len()
        );
        let remedy = format!("put `\"bots\": {}` on the first line", index + 1);
        Err(Problem::error("range", message).remedy(remedy).at("/bot"))
    }

    /// The bots that the current line is about.
    pub(super) fn cast(&self) -> Vec<BotId> {
        self.chosen.map_or_else(|| self.bots.clone(), |index| vec![self.bots[index]])
    }

    /// Keeps a few more actions than `line` expects, so that a surplus shows.
    pub(super) fn keep_actions(&mut self, line: &Line) {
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
        let (machine, variables) = (self.machine(), self.machine().variables());
        let asked = machine.conditions().iter().chain(machine.functions()).chain(machine.lists());
        let found =
            variables.binary_search_by(|variable: &Variable| variable.name.as_str().cmp(name));
        let read = match found {
            Ok(index) => {
                read_value(&variables[index].ty, json).map_err(|cause| misfit(name, &cause))
            }
            Err(_) => {
                let known = variables.iter().map(|variable| &variable.name);
                Err(Problem::error(
                    "unknown-variable",
                    format!("the machine has no variable `{name}`"),
                )
                .remedy("name one of its `vars`, or a condition, function or list of the game that it asks")
                .suggest(name, known.chain(asked.map(|asked| &asked.name))))
            }
        };
        read.map_err(|problem| problem.at(pointer(base, name)))
    }

    /// Notes the game's answers, and returns the values for variables.
    fn values<'a>(
        &mut self,
        given: &'a Map<String, Json>,
        base: &str,
    ) -> Result<Vec<(&'a str, Value)>, Problems> {
        let (mut values, mut problems) = (Vec::new(), Problems::default());
        for (name, json) in given {
            match answers::read(self.machine(), name, json) {
                Some(Ok(reply)) => {
                    let bot = self.chosen.map(|index| self.bots[index].index());
                    self.game.answers.set(bot, name, &reply);
                }
                Some(Err(problem)) => {
                    let place = pointer(base, name) + &problem.pointer;
                    problems.push(problem.at(place));
                }
                None => match self.read_value(name, json, base) {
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
            self.cast().into_iter().try_for_each(|bot| self.crowd.set(bot, variable, value))?;
        }
        Ok(())
    }

    /// Ends the tasks that `written` names. Returns a bot that has no such task, if there is one.
    pub(super) fn finish(&mut self, written: &str, ending: Ending) -> Option<BotId> {
        let (written, place) = match written.rsplit_once(" in ") {
            Some((call, place)) if !place.contains(')') => {
                (call, Some(place.trim_start_matches('/')))
            }
            _ => (written, None),
        };
        let status = if ending == Ending::Success { Status::Success } else { Status::Failure };
        let mut idle = None;
        for bot in self.cast() {
            let mut ended = false;
            for task in self.crowd.tasks(bot).unwrap_or_default() {
                let path = self.crowd.machine().find(task.state).map(|state| &*state.path);
                if (Call { name: task.name, args: task.args }).matches(written)
                    && place.is_none_or(|place| path == Some(place))
                {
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
        let sent = self.cast().into_iter().try_for_each(|bot| self.crowd.send(bot, &event));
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
            read_value(ty, json).map_err(|cause| misfit(field, &cause).at(pointer(place, field)))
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
