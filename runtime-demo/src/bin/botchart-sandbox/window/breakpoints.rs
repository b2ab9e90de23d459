//! Stops the match where the editor's breakpoints ask.

use std::path::PathBuf;

use botchart::{Happening, Machine, Query};
use botchart_editor::{Breakpoint, Trigger};
use botchart_sandbox::{CharacterId, World};

#[derive(Default)]
pub(super) struct Breakpoints {
    /// What `traps` was made from.
    asked: Vec<Breakpoint>,
    machines: Vec<Machine>,
    traps: Vec<Trap>,
    /// The tick that the expressions were last asked on.
    tick: u64,
}

pub(super) struct Stop {
    pub(super) character: CharacterId,
    pub(super) message: String,
}

/// One breakpoint, in the terms of one running machine.
struct Trap {
    breakpoint: usize,
    crowd: usize,
    happenings: Vec<Happening>,
    query: Option<Query>,
    /// The bots of which the expression is true already. It stops a bot only by turning true.
    holding: Vec<CharacterId>,
}

impl Breakpoints {
    /// Call before each step. `folder_of` gives what the names in a machine's file are relative to.
    pub(super) fn arm(
        &mut self,
        asked: &[Breakpoint],
        world: &World,
        folder_of: impl Fn(&str) -> PathBuf,
    ) {
        let machines = world.crowds().into_iter().map(|brains| brains.crowd.machine());
        let changed = self.asked != asked || !machines.clone().eq(&self.machines);
        if changed {
            (self.asked, self.machines) = (asked.to_vec(), machines.cloned().collect());
            self.traps.clear();
            for (crowd, (brains, machine)) in world.crowds().iter().zip(&self.machines).enumerate()
            {
                let folder = folder_of(brains.file);
                for (breakpoint, asked) in
                    asked.iter().enumerate().filter(|(_, asked)| asked.applies_to(machine, &folder))
                {
                    let query = if let Trigger::Expression(text) = &asked.trigger {
                        machine.query(text).ok()
                    } else {
                        None
                    };
                    let happenings = asked.happenings(machine, &folder);
                    self.traps.push(Trap {
                        breakpoint,
                        crowd,
                        happenings,
                        query,
                        holding: Vec::new(),
                    });
                }
            }
        }
        if changed || self.tick != world.tick() {
            self.traps.iter_mut().for_each(|trap| drop(trap.spring(world)));
        }
    }

    /// Call after each step. Of several bots that hit one, the watched bot comes first.
    pub(super) fn check(&mut self, world: &World, watched: Option<CharacterId>) -> Option<Stop> {
        self.tick = world.tick();
        let mut hits = Vec::new();
        for trap in &mut self.traps {
            let breakpoint = &self.asked[trap.breakpoint];
            let characters = trap.spring(world).into_iter();
            hits.extend(
                characters
                    .filter(|&id| breakpoint.any_bot || watched == Some(id))
                    .map(|id| (id, breakpoint)),
            );
        }
        let (character, breakpoint) =
            hits.into_iter().min_by_key(|(id, _)| watched != Some(*id))?;
        let message =
            format!("Breakpoint for {}: {}", world.character(character)?.name, breakpoint.trigger);
        Some(Stop { character, message })
    }
}

impl Trap {
    /// The bots that walked into it in the last step.
    fn spring(&mut self, world: &World) -> Vec<CharacterId> {
        let Some(query) = &self.query else {
            let changes = world.crowds()[self.crowd].crowd.changes().iter();
            let sought = changes.filter(|change| self.happenings.contains(&change.what));
            return sought
                .filter_map(|change| world.character_of_bot(self.crowd, change.bot))
                .collect();
        };
        let before = std::mem::replace(&mut self.holding, world.matching(self.crowd, query));
        self.holding.iter().copied().filter(|bot| !before.contains(bot)).collect()
    }
}
