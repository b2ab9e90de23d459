//! Collects instructions, and hands out their labels, routines and temporaries.

use std::collections::VecDeque;

use super::{Routine, Source};
use crate::base::digest::NumberMap;
use crate::compile::chart::Shape;
use crate::program::{Code, Column, Columns, Effect, Instruction, Label, Plane, Word};

/// Each takes a mask of memory during a run.
const MOST_SHARED: u8 = 64;

pub(super) struct Assembler<'a> {
    pub source: &'a Source<'a>,
    instructions: Vec<Instruction>,
    /// By label.
    places: Vec<u32>,
    /// The highest place that has a label.
    last_place: usize,
    routines: NumberMap<Routine, Label>,
    unwritten: VecDeque<(Routine, Label)>,
    /// The columns up to the last temporary that is in use.
    pub in_use: Columns,
    columns: Columns,
    /// Whether the answers of the game are remembered in the expressions that are being written.
    pub uses_memos: bool,
}

impl<'a> Assembler<'a> {
    pub(super) fn new(source: &'a Source<'a>) -> Self {
        Assembler {
            source,
            instructions: Vec::new(),
            places: Vec::new(),
            last_place: 0,
            routines: NumberMap::default(),
            unwritten: VecDeque::new(),
            in_use: source.columns,
            columns: source.columns,
            uses_memos: true,
        }
    }

    pub(super) fn emit(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    pub(super) fn perform(&mut self, effect: Effect) {
        self.emit(Instruction::Perform(Box::new(effect)));
    }

    pub(super) fn label(&mut self) -> Label {
        self.places.push(0);
        Label(self.places.len() as u32 - 1)
    }

    pub(super) fn place(&mut self, label: Label) {
        if self.last_place < self.instructions.len() {
            self.instructions.pop_if(|last| matches!(last, Instruction::Jump(to) if *to == label));
        }
        self.last_place = self.instructions.len();
        self.places[label.0 as usize] = self.last_place as u32;
    }

    /// Writes code that can jump to its own end.
    pub(super) fn block(&mut self, write: impl FnOnce(&mut Self, Label)) {
        let end = self.label();
        write(self, end);
        self.place(end);
    }

    /// Writes code for the bots in `plane`, or without one for all.
    pub(super) fn only_for(
        &mut self,
        plane: impl Into<Option<Plane>>,
        write: impl FnOnce(&mut Self),
    ) {
        let Some(plane) = plane.into() else { return write(self) };
        self.block(|code, end| {
            code.emit(Instruction::IfFlag(false, end, plane));
            write(code);
        });
    }

    /// Writes code whose temporaries are free again after it.
    pub(super) fn scope(&mut self, write: impl FnOnce(&mut Self)) {
        let in_use = self.in_use;
        write(self);
        self.in_use = in_use;
    }

    pub(super) fn temporary(&mut self, shape: Shape) -> Column {
        let column = self.in_use.add(shape);
        self.columns = self.columns.max(self.in_use);
        column
    }

    /// Each routine is written once, after the one that first names it, so nesting takes no stack.
    pub(super) fn routine(&mut self, routine: Routine) -> Label {
        if let Some(&label) = self.routines.get(&routine) {
            return label;
        }
        let label = self.label();
        self.unwritten.push_back((routine.clone(), label));
        self.routines.insert(routine, label);
        label
    }

    pub(super) fn call(&mut self, routine: Routine) {
        let label = self.routine(routine);
        self.emit(Instruction::Call(label));
    }

    /// Writes all routines that were named. Returns the code, and what turns a label into its place there.
    pub(super) fn finish(mut self) -> (Code, impl Fn(&mut Label) + use<>) {
        while let Some((routine, label)) = self.unwritten.pop_front() {
            self.place(label);
            self.uses_memos = true;
            self.scope(|code| routine.write(code));
            self.emit(Instruction::Return);
        }
        let Assembler { mut instructions, mut places, columns, .. } = self;
        // Backwards, so that a chain of jumps is followed to its end.
        let mut ends: Vec<u32> = (0..instructions.len() as u32).collect();
        for (index, instruction) in instructions.iter().enumerate().rev() {
            if let Instruction::Jump(to) = instruction {
                ends[index] = ends[places[to.0 as usize] as usize];
            }
        }
        places.iter_mut().for_each(|place| *place = ends[*place as usize]);
        let link = move |label: &mut Label| label.0 = places[label.0 as usize];
        instructions.iter_mut().for_each(|instruction| instruction.for_labels(&link));
        let shared = share_comparisons(&mut instructions, columns);
        (Code { instructions, columns, shared }, link)
    }
}

/// Numbers the comparisons that come more than once and read only what the game writes. Returns how many there are.
fn share_comparisons(instructions: &mut [Instruction], columns: Columns) -> usize {
    let mut is_written = vec![false; columns.words as usize];
    for instruction in &*instructions {
        instruction.for_written_words(|column| is_written[column as usize] = true);
    }
    let is_steady = |word: Word| is_written.get(word.column as usize) != Some(&true);
    let (mut seen, mut count) = (NumberMap::<_, Vec<&mut Option<u8>>>::default(), 0);
    let mut keys = Vec::new();
    for instruction in instructions {
        let kind = std::mem::discriminant(instruction);
        if let Some((shared, words, rest)) = instruction.comparison()
            && words.into_iter().all(is_steady)
        {
            let key = (kind, words, rest);
            let uses = seen.entry(key).or_default();
            uses.push(shared);
            keys.extend((uses.len() == 2).then_some(key));
        }
    }
    for (key, number) in keys.iter().zip(0..MOST_SHARED) {
        seen.remove(key).into_iter().flatten().for_each(|shared| *shared = Some(number));
        count += 1;
    }
    count
}
