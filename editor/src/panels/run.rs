//! The running bot: a game's, or one on trial with its inputs at hand. Also the breakpoints.

use super::ranking;
use super::value::ValueEditor;
use crate::chart::Palette;
use crate::commands::{Action, BreakpointId, Command, CrowdId, GameAction, Picker, command};
use crate::project::Review;
use crate::running::{
    Attachment, Breakpoint, DT, Live, Move, Overlay, Session, Source, Trial, Trigger, describe,
};
use crate::widgets::{dim, entry, from_right, heading, icon_button};
use botchart::script::Ending;
use botchart::{EventType, Role};
use egui::{RichText, Ui};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// A query may ask a function about each of its items.
const MAX_ANSWERS: usize = 24;

pub(crate) struct Running<'a> {
    /// The bots that the chart shows.
    pub shown: Option<(&'a Live, &'a Overlay)>,
    pub trial: Option<&'a Trial>,
    pub game: Option<&'a Attachment>,
    pub session: Option<&'a Session>,
    pub review: &'a Review,
    pub breakpoints: &'a [Breakpoint],
    pub shows_heat: bool,
    pub actions: &'a mut Vec<Action>,
}

impl Running<'_> {
    /// Says why a transition fired, or why not.
    pub(crate) fn why(&self, ui: &mut Ui, pointer: &str) {
        let Some(verdict) = self.shown.and_then(|(live, it)| it.explain(live, pointer)) else {
            return;
        };
        egui::Frame::group(ui.style()).fill(Palette::of(ui).card).show(ui, |ui| {
            // A steady height keeps what is below from jumping while the game runs.
            ui.set_min_size(egui::vec2(ui.available_width(), 48.0));
            ui.add(egui::Label::new(RichText::new(verdict).color(Palette::of(ui).text)).wrap());
        });
    }

    /// The candidates of the query at a pointer, in at most this height.
    pub(crate) fn candidates(&self, ui: &mut Ui, pointer: &str, height: f32) {
        let Some((live, overlay)) = self.shown else { return };
        if live.asked.keys().any(|(_, name)| name.ends_with(&botchart::outline::split(pointer).1)) {
            ranking::whole(ui, live, height, |it| overlay.is_at(&it.origin, it.state, pointer));
        }
    }

    /// How many of a game's bots are in a state, and a way to them.
    pub(crate) fn occupants(&mut self, ui: &mut Ui, pointer: &str) {
        let Some((live, overlay)) = self.shown.filter(|_| self.trial.is_none()) else { return };
        let Some(state) = overlay.state_at(pointer).filter(|state| state.parent.is_some()) else {
            return;
        };
        from_right(ui, |ui| {
            command::button(ui, "Find them", Command::FindBots, self.actions);
            let count = live.counts.get(state.id.index()).unwrap_or(&0);
            ui.vertical(|ui| dim(ui, format!("Bots in this state: {count}")));
        });
    }

    pub(crate) fn page(&mut self, ui: &mut Ui) {
        if let Some(trial) = self.trial {
            return self.trial(ui, trial);
        }
        match (self.game, self.session) {
            (Some(game), _) => self.attached(ui, game),
            (None, Some(session)) if !matches!(session.source, Source::Tail(_)) => {
                self.recording(ui, session)
            }
            _ => drop(ui.horizontal_wrapped(|ui| {
                command::button(ui, "Try it without a game", Command::Try, self.actions);
                if self.shown.is_none() {
                    command::button(ui, "Attach to a game…", Command::Attach, self.actions);
                }
            })),
        }
        self.breakpoints(ui);
        if let Some((live, _)) = self.shown {
            self.watched(ui, live);
        }
    }

    fn recording(&mut self, ui: &mut Ui, session: &Session) {
        let title = match &session.source {
            Source::File(path) => crate::workspace::file_name(path),
            _ => "The game's last ticks".to_owned(),
        };
        heading(ui, &title, |ui| command::button(ui, "Close", Command::Detach, self.actions));
        session.damage().into_iter().for_each(|problem| super::problems::describe(ui, problem));
        if !session.viewer.can_compare {
            dim(
                ui,
                "If you play a snapshot on, its inputs stay as they are, the game's conditions are false and no task ends.",
            );
        }
    }

    fn attached(&mut self, ui: &mut Ui, game: &Attachment) {
        heading(ui, &format!("Game on port {}", game.port), |ui| {
            command::button(ui, "Detach", Command::Detach, self.actions)
        });
        if game.is_recorded {
            return command::button(ui, "Push edits", Command::Push, self.actions);
        }
        ui.horizontal_wrapped(|ui| {
            let pause = if game.client.is_paused() { "Resume" } else { "Pause" };
            command::button(ui, pause, Command::Pause, self.actions);
            command::button(ui, "Step", Command::Step, self.actions);
            command::button(ui, "Push edits", Command::Push, self.actions);
            if ui.button("Watch a bot…").clicked() {
                self.actions.push(GameAction::ListBots.into());
            }
        });
        for (index, crowd) in game.client.crowds().iter().enumerate() {
            let detail = format!("{} bots, tick {}", crowd.bots, crowd.ticks);
            if entry(ui, crowd.machine.name(), &detail, index == game.followed).clicked() {
                self.actions.push(GameAction::Follow(CrowdId(index)).into());
            }
        }
    }

    fn watched(&mut self, ui: &mut Ui, live: &Live) {
        let unnamed = if live.trace.is_some() { "The watched bot" } else { "No bot is watched" };
        heading(ui, live.bot.as_deref().unwrap_or(unnamed), |ui| {
            if ui.checkbox(&mut { self.shows_heat }, "Heat map").changed() {
                self.actions.push(Command::ToggleHeat.into());
            }
        });
        let Some(trace) = &live.trace else { return };
        for task in trace.tasks() {
            let call = describe::call(&task.name, &task.args, Some(live));
            ui.add(egui::Label::new(format!("Runs {call}")).truncate());
        }
        tokens(ui, live);
        ranking::summaries(ui, live);
        heading(ui, "Variables", |_| {});
        for (variable, value) in trace.variables().iter().filter(|it| self.review.is_relevant(it.0))
        {
            value_row(ui, &variable.name, describe::value(*value, Some(live)));
        }
        let answers = trace.answers();
        if !answers.is_empty() {
            heading(ui, "The game's answers", |_| {});
        }
        for (question, answer) in answers.iter().take(MAX_ANSWERS) {
            let answer =
                answer.map_or("not asked".to_owned(), |it| describe::value(it, Some(live)));
            value_row(ui, &live.with_names(question), answer);
        }
        unhandled(ui, live);
    }

    fn breakpoints(&mut self, ui: &mut Ui) {
        heading(ui, "Breakpoints", |ui| {
            if ui.button("+ Expression…").clicked() {
                let add = |text| Action::ToggleBreakpoint(Trigger::Expression(text));
                self.actions.push(Picker::prompt("Pause when this is true", "", add).into());
            }
        });
        if self.breakpoints.is_empty() {
            dim(ui, "Select a state or a transition, and press B.");
        }
        for (index, breakpoint) in self.breakpoints.iter().enumerate() {
            from_right(ui, |ui| {
                if icon_button(ui, "×", &format!("Remove {}", breakpoint.trigger)) {
                    self.actions.push(Action::RemoveBreakpoint(BreakpointId(index)));
                }
                if ui.checkbox(&mut { breakpoint.any_bot }, "any bot").changed() {
                    self.actions.push(Action::ToggleAnyBot(BreakpointId(index)));
                }
                ui.vertical(|ui| ui.add(egui::Label::new(breakpoint.trigger.to_string()).wrap()));
            });
        }
    }

    /// Switches for the breakpoints of the state at this path.
    pub(crate) fn state_breakpoints(&mut self, ui: &mut Ui, file: &std::path::Path, path: &str) {
        heading(ui, "Pause the game", |ui| {
            for (label, trigger) in [
                ("on exit", Trigger::Exit(path.to_owned())),
                ("on enter", Trigger::Enter(path.to_owned())),
            ] {
                let is_set =
                    self.breakpoints.iter().any(|it| it.file == file && it.trigger == trigger);
                if ui.checkbox(&mut { is_set }, label).changed() {
                    self.actions.push(Action::ToggleBreakpoint(trigger));
                }
            }
        });
    }

    fn make(&mut self, next: Move) {
        self.actions.push(Action::Trial(next));
    }

    fn trial(&mut self, ui: &mut Ui, trial: &Trial) {
        let (machine, status) = (&trial.live.machine, &trial.status);
        ui.horizontal_wrapped(|ui| {
            let moves =
                [("+1 s", Move::Tick(10)), ("Back", Move::Back), ("Restart", Move::Restart)];
            let made = moves.into_iter().filter(|(label, _)| ui.button(*label).clicked());
            made.for_each(|(_, next)| self.make(next));
        });
        ui.horizontal_wrapped(|ui| {
            command::button(ui, "Stop", Command::Try, self.actions);
            command::button(ui, "Save as a test…", Command::SaveTest, self.actions);
            dim(ui, format!("{:.1} s", status.ticks as f64 * DT));
        });
        if trial.is_full() {
            dim(ui, "A trial ends after ten minutes. Go back, or restart it.");
        }
        if self.review.checked.machine.is_none() {
            dim(ui, "The machine has errors, so this is its last good version.");
        }
        status.problems.iter().take(3).for_each(|problem| super::problems::describe(ui, problem));
        if !trial.session.is_at_end() {
            if ui
                .button("Go on from this tick")
                .on_hover_text("Drops what was done after it")
                .clicked()
            {
                self.make(Move::Cut);
            }
            return self.watched(ui, &trial.live);
        }

        heading(ui, "Inputs", |_| {});
        let inputs = machine.variables().iter().filter(|variable| variable.role == Role::Input);
        for variable in inputs.filter(|input| self.review.is_relevant(input)) {
            let value = status.values.get(&variable.name).unwrap_or(&Value::Null);
            if let Some(value) = ValueEditor::of(variable).labelled(ui, value) {
                self.make(Move::Set(variable.name.clone(), value));
            }
        }
        for name in BTreeSet::from_iter(machine.conditions().iter().map(|it| &it.name)) {
            let editor = ValueEditor::plain(name, &botchart::Type::Bool);
            if let Some(answer) = editor.labelled(ui, &trial.answer(name).into()) {
                self.make(Move::Set(name.clone(), answer));
            }
        }
        if !machine.events().is_empty() {
            heading(ui, "Events", |_| {});
            machine.events().iter().for_each(|event| self.event(ui, event));
        }
        self.outcome(ui, trial);
    }

    fn event(&mut self, ui: &mut Ui, event: &EventType) {
        let id = ui.scope_id().with(&event.name);
        let mut sent = ui
            .data(|data| data.get_temp::<Value>(id))
            .unwrap_or_else(|| json!({ "event": event.name }));
        if ui.button(format!("Send {}", event.name)).clicked() {
            self.make(Move::Send(if event.fields.is_empty() {
                event.name.as_str().into()
            } else {
                sent.clone()
            }));
        }
        for (field, ty) in &event.fields {
            if let Some(value) =
                ui.indent(id, |ui| ValueEditor::plain(field, ty).labelled(ui, &sent[field])).inner
            {
                sent[field] = value;
                ui.data_mut(|data| data.insert_temp(id, sent.clone()));
            }
        }
    }

    fn outcome(&mut self, ui: &mut Ui, trial: &Trial) {
        let status = &trial.status;
        if !status.tasks.is_empty() {
            heading(ui, "Tasks", |_| {});
        }
        for task in &status.tasks {
            from_right(ui, |ui| {
                for (label, ending) in [("Fail", Ending::Failure), ("Succeed", Ending::Success)] {
                    if ui.button(label).accessible_name(format!("{label} {task}")).clicked() {
                        self.make(Move::Finish(task.clone(), ending));
                    }
                }
                ui.vertical(|ui| ui.add(egui::Label::new(task).truncate()));
            });
        }
        tokens(ui, &trial.live);
        ranking::summaries(ui, &trial.live);
        heading(ui, "Variables", |_| {});
        for variable in trial.live.machine.variables() {
            let is_written = !matches!(variable.role, Role::Input | Role::Param);
            if let Some(value) = status.values.get(&variable.name).filter(|_| is_written) {
                value_row(ui, &variable.name, short(value));
            }
        }
        if !status.actions.is_empty() {
            heading(ui, "Actions", |_| {});
            status.actions.iter().for_each(|action| _ = ui.label(action));
        }
        unhandled(ui, &trial.live);
    }
}

fn short(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => {
            format!("{:.2}", number.as_f64().unwrap_or_default())
        }
        Value::Array(parts) => parts.iter().map(short).collect::<Vec<_>>().join(", "),
        Value::Null => "none".to_owned(),
        other => crate::document::plain(other),
    }
}

fn value_row(ui: &mut Ui, name: &str, value: String) {
    from_right(ui, |ui| {
        ui.label(RichText::new(value).monospace().color(Palette::of(ui).constant));
        ui.vertical(|ui| ui.add(egui::Label::new(name).truncate()));
    });
}

fn tokens(ui: &mut Ui, live: &Live) {
    for queue in &live.queues {
        let (palette, place) = (Palette::of(ui), describe::place(queue, live));
        let colour = if place.is_some() { palette.warning } else { palette.active };
        let standing = RichText::new(place.unwrap_or("has it".to_owned())).color(colour);
        heading(ui, &format!("Token {}", queue.token), |ui| ui.label(standing));
        dim(ui, describe::queue(queue, live));
    }
}

fn unhandled(ui: &mut Ui, live: &Live) {
    let notes = live.notes.iter().rev();
    let events =
        notes.flat_map(|(tick, notes)| notes.events.iter().rev().map(move |it| (tick, it)));
    for (index, (tick, event)) in events.filter(|(_, event)| !event.is_taken).take(8).enumerate() {
        if index == 0 {
            heading(ui, "Events that nothing took", |_| {});
        }
        ui.label(format!("{}, on tick {tick}", describe::event(event, Some(live))));
    }
}
