//! Makes a script shorter and plainer, for as long as it still shows the same.

use serde_json::Value as Json;

use super::super::budget::Budget;
use super::take::{Director, Sight};
use crate::script::Line;

struct Shrinker<'s, 'l> {
    director: &'s Director<'s>,
    sight: Sight,
    lines: Vec<Line>,
    budget: &'s mut Budget<'l>,
}

/// `lines` show `sight`, and the first of them only spawns.
pub(crate) fn shrink(
    director: &Director,
    lines: Vec<Line>,
    sight: Sight,
    budget: &mut Budget,
) -> Vec<Line> {
    let mut shrinker = Shrinker { director, sight, lines, budget };
    loop {
        let before = shrinker.lines.clone();
        shrinker.drop_lines();
        shrinker.drop_parts();
        shrinker.shorten_waits();
        shrinker.attempt(|lines| (lines[0].seed, lines[0].entity) = (Some(0), Some(0)));
        if shrinker.lines == before || shrinker.budget.left() == 0 {
            return shrinker.lines;
        }
    }
}

impl Shrinker<'_, '_> {
    /// Keeps the edit if the sight is still seen.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<Line>)) -> bool {
        if !self.budget.spend(20 * self.lines.len()) {
            return false;
        }
        let mut lines = self.lines.clone();
        edit(&mut lines);
        let played = (lines != self.lines)
            .then(|| self.director.play(lines, self.budget, |sights| sights.contains(&self.sight)));
        played
            .flatten()
            .filter(|lines| *lines != self.lines)
            .map(|lines| self.lines = lines)
            .is_some()
    }

    /// Takes out runs of lines, or else makes one line of them: the longest runs first.
    fn drop_lines(&mut self) {
        let mut length = self.lines.len().next_power_of_two();
        while length > 0 && self.budget.left() > 0 {
            let mut start = 1;
            while start + 1 < self.lines.len() {
                let last = (start + length).min(self.lines.len() - 1);
                let is_shorter = self.attempt(|lines| drop(lines.drain(start..last)))
                    || [Fusion::Values, Fusion::Deeds, Fusion::All]
                        .into_iter()
                        .any(|it| self.attempt(|lines| fuse(lines, start, last, it)));
                start += if is_shorter { 0 } else { length };
            }
            length /= 2;
        }
    }

    fn drop_parts(&mut self) {
        let mut index = 0;
        while let Some(line) = self.lines.get(index).cloned().filter(|_| self.budget.left() > 0) {
            let mut edit = |edit: &dyn Fn(&mut Line)| {
                self.attempt(|lines| lines.get_mut(index).into_iter().for_each(edit))
            };
            line.spawn.keys().for_each(|name| _ = edit(&|line| _ = line.spawn.shift_remove(name)));
            line.set.keys().for_each(|name| _ = edit(&|line| _ = line.set.shift_remove(name)));
            line.peers.keys().for_each(|name| _ = edit(&|line| _ = line.peers.remove(name)));
            line.holders.keys().for_each(|name| _ = edit(&|line| _ = line.holders.remove(name)));
            line.finish.keys().for_each(|name| _ = edit(&|line| _ = line.finish.remove(name)));
            for (name, items) in line.set.iter().filter_map(|it| Some((it.0, it.1.as_array()?))) {
                for item in (0..items.len().min(8)).rev().filter(|&item| items[item].is_object()) {
                    edit(&|line| {
                        line.set
                            .get_mut(name)
                            .and_then(Json::as_array_mut)
                            .into_iter()
                            .for_each(|items| _ = items.remove(item))
                    });
                }
            }
            for (at, event) in line.send.iter().enumerate().rev().take(16) {
                if edit(&|line| _ = line.send.remove(at)) {
                    continue;
                }
                for field in event
                    .as_object()
                    .into_iter()
                    .flat_map(|it| it.keys())
                    .filter(|key| *key != "event")
                {
                    edit(&|line| drop_field(&mut line.send[at], field));
                }
            }
            index += 1;
        }
    }

    fn shorten_waits(&mut self) {
        let mut index = 1;
        while let Some(ticks) = self.lines.get(index).map(|line| line.ticks) {
            // So many are too few, and so many are enough. The last line already ends as early as it can.
            let (mut few, mut enough) = (0, if index + 1 == self.lines.len() { 0 } else { ticks });
            while few + 1 < enough && self.budget.left() > 0 {
                let ticks = if few == 0 { 1 } else { few.midpoint(enough) };
                let is_enough = self.attempt(|lines| {
                    lines.get_mut(index).into_iter().for_each(|line| line.ticks = ticks)
                });
                *(if is_enough { &mut enough } else { &mut few }) = ticks;
            }
            index += 1;
        }
    }
}

/// What is kept of the lines that go into a later one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fusion {
    Values,
    /// Also their events and endings.
    Deeds,
    /// Also their ticks.
    All,
}

fn fuse(lines: &mut Vec<Line>, first: usize, last: usize, fusion: Fusion) {
    let mut fused = Line::default();
    for (index, line) in (first..).zip(lines.drain(first..=last)) {
        fused.set.extend(line.set);
        fused.peers.extend(line.peers);
        fused.holders.extend(line.holders);
        if fusion >= Fusion::Deeds || index == last {
            fused.send.extend(line.send);
            fused.finish.extend(line.finish);
        }
        fused.ticks =
            line.ticks.saturating_add(if fusion == Fusion::All { fused.ticks } else { 0 });
    }
    lines.insert(first, fused);
}

fn drop_field(event: &mut Json, field: &str) {
    if let Some(members) = event.as_object_mut() {
        members.shift_remove(field);
        if members.len() == 1 {
            *event = event["event"].take();
        }
    }
}
