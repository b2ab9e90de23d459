//! Scores and rounds.

use std::sync::Arc;

use botchart::Text;
use glam::Vec3;
use serde::Serialize;

use super::{Arena, ticks};
use crate::spec::{Points, ScenarioFile};

const BREAK_SECONDS: f32 = 3.0;
const GOAL_RADIUS: f32 = 1.5;

/// A side in the match.
#[derive(Debug, Clone, Serialize)]
pub struct Team {
    /// As in the scenario.
    pub name: Arc<str>,
    /// Red, green and blue.
    pub color: [u8; 3],
    /// In this round.
    pub score: u32,
    /// Rounds won.
    pub wins: u32,
    /// Where its members score by arriving.
    pub goal: Option<Vec3>,
    /// The name, as machines are told it.
    #[serde(skip)]
    pub(crate) text: Text,
}

/// How a round ended. The next one starts a few seconds later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Outcome {
    /// `None` is a draw.
    pub winner: Option<usize>,
    /// The step on which it ended.
    pub tick: u64,
}

impl Team {
    pub(super) fn all_of(spec: &ScenarioFile) -> Vec<Self> {
        let teams = spec.teams.iter().enumerate().map(|(index, team)| Self {
            name: team.name.as_str().into(),
            color: spec.color_of(index),
            score: 0,
            wins: 0,
            goal: team.goal,
            text: Text::new(&team.name),
        });
        teams.collect()
    }
}

impl Arena {
    pub(super) fn score(&mut self, team: usize, points: Points) {
        if self.outcome.is_none() && self.spec.scores(team, points) {
            self.teams[team].score += 1;
        }
    }

    pub(crate) fn judge(&mut self) {
        self.count_arrivals();
        if self.outcome.is_none() && self.room_wait().is_none() {
            self.outcome = self.winner().map(|winner| Outcome { winner, tick: self.tick });
            if let Some(winner) = self.outcome.and_then(|outcome| outcome.winner) {
                self.teams[winner].wins += 1;
            }
        }
    }

    fn count_arrivals(&mut self) {
        let arrived = self.characters.iter().filter(|me| {
            me.is_present()
                && self.teams[me.team]
                    .goal
                    .is_some_and(|goal| goal.distance(me.position) < GOAL_RADIUS)
        });
        let arrived: Vec<_> = arrived.map(|me| (me.id, me.team)).collect();
        for &(id, team) in &arrived {
            self.score(team, Points::Arrivals);
            self.leave_field(id);
        }
        if !arrived.is_empty() {
            self.index_bodies();
        }
    }

    /// `Some` once the round is over.
    fn winner(&self) -> Option<Option<usize>> {
        let (spec, teams) = (&self.spec, 0..self.teams.len());
        let score = |team: usize| self.teams[team].score;
        let has_enough = |&team: &usize| {
            spec.teams[team].score.or(spec.rules.score).is_some_and(|need| score(team) >= need)
        };
        if teams.clone().any(|team| has_enough(&team)) {
            return Some(only(teams.filter(has_enough)));
        }
        let standing = teams.clone().filter(|&team| self.is_standing(team));
        if spec.rules.last_standing && teams.len() > 1 && standing.clone().count() < 2 {
            return Some(only(standing));
        }
        let best = teams.clone().map(score).max();
        let is_late = spec
            .rules
            .seconds
            .is_some_and(|seconds| self.tick >= self.round_start + ticks(seconds));
        is_late.then(|| only(teams.filter(|&team| Some(score(team)) == best)))
    }

    pub(crate) fn next_round(&mut self) {
        if self
            .outcome
            .take_if(|outcome| self.tick >= outcome.tick + ticks(BREAK_SECONDS))
            .is_some()
        {
            self.round_start = self.tick;
            self.teams.iter_mut().for_each(|team| team.score = 0);
            self.projectiles.clear();
            self.lay_out_pickups();
            self.lay_out_flags();
            self.recall_everybody();
        }
    }
}

fn only(mut teams: impl Iterator<Item = usize>) -> Option<usize> {
    teams.next().filter(|_| teams.next().is_none())
}
