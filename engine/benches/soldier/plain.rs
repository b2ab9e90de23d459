//! A crowd as a list of structs, which is how hand-written code and statig keep one.

use crate::race::Contender;
use crate::workload::Inputs;

pub(crate) trait PlainBot: Default {
    fn inputs(&mut self) -> &mut Inputs;
    fn tick(&mut self);
    fn fold(&self, checksum: u32) -> u32;
}

pub(crate) struct Plain<T>(Vec<T>);

impl<T: PlainBot> Plain<T> {
    pub(crate) fn new(bots: usize) -> Plain<T> {
        Plain((0..bots).map(|_| T::default()).collect())
    }
}

impl<T: PlainBot> Contender for Plain<T> {
    fn set(&mut self, bot: usize, inputs: Inputs) {
        *self.0[bot].inputs() = inputs;
    }

    fn copy_in(&mut self, world: &[Inputs]) {
        self.0.iter_mut().zip(world).for_each(|(bot, inputs)| *bot.inputs() = *inputs);
    }

    fn tick(&mut self) {
        self.0.iter_mut().for_each(T::tick);
    }

    fn checksum(&self, start: u32) -> u32 {
        self.0.iter().fold(start, |checksum, bot| bot.fold(checksum))
    }
}
