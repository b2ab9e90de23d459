//! The game that the chart shows, in this process or another, and the breakpoints in it.

use super::tabs::Editing;
use super::{EditorEvent, Outbox};
use crate::commands::{Action, GameAction, Picker};
use crate::error::{Error, Result};
use crate::running::{Attachment, Breakpoint, Live, Order, Report, Trial, Trigger, Viewer};
use crate::workspace::Workspace;
use botchart::Problem;

const USUAL_PORT: &str = "7370";

#[derive(Default)]
pub(super) struct Debugger {
    pub live: Option<Live>,
    pub attachment: Option<Attachment>,
    pub shows_heat: bool,
    /// For the debugger that the host lends.
    pub hosted: Viewer,
    /// The pass in which the host last drew the timeline in a place of its own.
    pub placed_in: Option<u64>,
    /// The main file of the running machine that was opened last.
    pub opened: Option<std::path::PathBuf>,
    pub orders: Vec<Order>,
    breakpoints: Vec<Breakpoint>,
}

/// Asks for the port, and then for the token.
pub(super) fn attach_prompt() -> Picker {
    Picker::prompt("The port of the game's debug link", USUAL_PORT, |port| {
        Action::Pick(Picker::prompt("Its token", "", move |token| {
            GameAction::Attach { port: port.clone(), token }.into()
        }))
    })
}

impl Debugger {
    pub(super) fn attach(&mut self, port: u16, token: &str) -> Result<(), Problem> {
        // A game serves one editor at a time.
        self.detach();
        self.attachment = Some(Attachment::new(port, token)?);
        Ok(())
    }

    pub(super) fn detach(&mut self) {
        if self.attachment.take().is_some() {
            self.live = None;
        }
    }

    pub(super) fn order(&mut self, order: Order) {
        self.orders.push(order);
    }

    /// Catches up with the debugger that the host lends.
    pub(super) fn follow_host(
        &mut self,
        host: &mut botchart::debug::Debugger,
        ctx: &egui::Context,
    ) {
        self.hosted.arm(host, &self.breakpoints);
        self.hosted.update(host, self.shows_heat, ctx);
    }

    /// The bots that a tab shows: the one on trial there, or else the game's.
    pub(super) fn shown<'a>(&'a self, trial: &'a Option<Trial>) -> Option<&'a Live> {
        trial.as_ref().map(|trial| &trial.live).or(self.live.as_ref())
    }

    pub(super) fn game(&mut self) -> Result<&mut Attachment> {
        self.attachment.as_mut().ok_or(Error::NoGame)
    }

    /// Says whether there was a game with anything to take.
    pub(super) fn push(&self, workspace: &Workspace) -> Result<bool> {
        let game = self.attachment.as_ref();
        game.map_or(Ok(false), |game| game.push(&workspace.snapshot())).map_err(Error::NotPushed)
    }

    /// Takes in what the attached game has sent.
    pub(super) fn update(&mut self, ctx: &egui::Context) -> Vec<Report> {
        let Some(game) = &mut self.attachment else { return Vec::new() };
        let reports = game.update(ctx, &self.breakpoints, self.shows_heat);
        self.live.clone_from(&game.live);
        reports
    }

    /// Asks the attached game, or else the host, for the bots in the selected state.
    pub(super) fn find_bots(
        &mut self,
        Editing { file, tab, .. }: Editing,
        outbox: &mut Outbox,
    ) -> Result {
        let pointer = &tab.view.chart.nodes[tab.view.current_node()].pointer;
        let state = tab.overlay.as_ref().and_then(|overlay| overlay.state_at(pointer));
        let (file, state) = (file.path.clone(), state.ok_or(Error::NotRunning)?.path.clone());
        self.orders.extend(self.hosted.live.as_ref().map(|_| Order::FindBots(state.clone())));
        match &mut self.attachment {
            Some(game) => game.list_bots(Some(&state)),
            None => outbox.events.push(EditorEvent::FindBots { file, state }),
        }
        Ok(())
    }

    pub(super) fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints
    }

    /// The list, for a change that the host hears of.
    pub(super) fn breakpoints_mut(&mut self, outbox: &mut Outbox) -> &mut Vec<Breakpoint> {
        outbox.events.push(EditorEvent::BreakpointsChanged);
        &mut self.breakpoints
    }

    pub(super) fn toggle_breakpoint(
        &mut self,
        trigger: Trigger,
        Editing { file, document, tab, .. }: Editing,
        outbox: &mut Outbox,
    ) -> Result {
        let running =
            self.live.as_ref().filter(|_| tab.overlay.is_some()).map(|live| &live.machine);
        let machine = running.or(tab.reviewer.review.checked.machine.as_ref());
        if let (Trigger::Expression(text), Some(machine)) = (&trigger, machine) {
            machine.query(text).map_err(Error::Refused)?;
        }
        let mut new = Breakpoint::new(&file.path, trigger);
        new.follow(document, &tab.view.outline);
        let list = self.breakpoints_mut(outbox);
        match list.iter().position(|old| old.file == new.file && old.trigger == new.trigger) {
            Some(index) => drop(list.remove(index)),
            None => list.push(new),
        }
        Ok(())
    }

    /// Has an edited file's breakpoints follow what they are set on.
    pub(super) fn follow_edit(&mut self, editing: &Editing, outbox: &mut Outbox) {
        let mut breakpoints = self.breakpoints.clone();
        for breakpoint in breakpoints.iter_mut().filter(|it| it.file == editing.file.path) {
            breakpoint.follow(editing.document, &editing.tab.view.outline);
        }
        if breakpoints != self.breakpoints {
            *self.breakpoints_mut(outbox) = breakpoints;
        }
    }
}
