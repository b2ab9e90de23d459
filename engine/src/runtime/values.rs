//! Works out expressions for a batch of lanes, one operation at a time.

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::batch::Batch;
use super::maths::{self, Values};
use super::{Mask, Run, Size, vectorised};
use crate::chart::{ExprId, Op, Place, Raw, Shape};
use crate::digest::mix;
use crate::program::Form;
use crate::{Entity, Value};

/// So few lanes are quicker one by one than as a batch.
const FEW: usize = 2;

impl<S: Size> Run<'_, S> {
    /// The expression's value for one lane.
    #[inline]
    pub(crate) fn value(&mut self, id: ExprId, lane: usize) -> Value {
        self.raw(id, lane).value(self.chart().exprs[id].shape)
    }

    #[inline]
    pub(super) fn raw(&mut self, id: ExprId, lane: usize) -> Raw {
        let node = &self.chart().exprs[id];
        match node.op {
            Op::Const(raw) => raw,
            Op::Load(place) => self.block.get(place, lane),
            _ => self.part(id, &Batch::only(lane)).get(0, node.shape),
        }
    }

    /// Gives `place` the expression's value in each of `lanes`.
    #[inline(never)]
    pub(super) fn assign(&mut self, place: Place, id: ExprId, lanes: &Mask<S>) {
        vectorised!({
            self.look_afresh();
            if S::LANES == 1 || lanes.count() <= FEW {
                for lane in lanes.lanes() {
                    let raw = self.raw(id, lane);
                    self.block.put(place, lane, raw);
                }
                return;
            }
            let (mut values, mut filled) = (Values::ZERO, lanes.filled());
            while let Some(batch) = Batch::take(lanes.words(), &mut filled) {
                self.evaluate(id, &batch, &mut values);
                self.scatter(place, &batch, &values);
            }
        })
    }

    /// Those of `lanes` for which a bool that no guard can work out is true.
    #[inline(always)]
    pub(super) fn evaluate_truth(&mut self, id: ExprId, lanes: &Mask<S>) -> Mask<S> {
        if S::LANES == 1 || lanes.count() <= FEW {
            return lanes.filter(|lane| {
                let mut value = Values::ZERO;
                self.evaluate(id, &Batch::only(lane), &mut value);
                value.0[0][0] != 0
            });
        }
        let (mut truth, mut values, mut filled) = (Mask::EMPTY, Values::ZERO, lanes.filled());
        while let Some(batch) = Batch::take(lanes.words(), &mut filled) {
            self.evaluate(id, &batch, &mut values);
            batch
                .lanes()
                .zip(&values.0[0])
                .for_each(|(lane, &word)| truth.insert_if(lane, word != 0));
        }
        truth
    }

    #[inline(always)]
    pub(super) fn part<const N: usize>(&mut self, id: ExprId, batch: &Batch<N>) -> Values<N> {
        let mut values = Values::ZERO;
        self.part_into(id, batch, &mut values);
        values
    }

    /// Like [`Run::evaluate`], but a bool goes by way of the guards, which skip and share.
    #[inline(always)]
    fn part_into<const N: usize>(&mut self, id: ExprId, batch: &Batch<N>, out: &mut Values<N>) {
        if self.chart().exprs[id].shape != Shape::Bool {
            return self.evaluate(id, batch, out);
        }
        match self.program.guards[id.0 as usize].form {
            Form::Plane(plane) => {
                out.fill(batch, |_, lane| Raw::word(self.block.bit(plane, lane).into()))
            }
            _ => {
                let truth = self.test(id, batch.mask());
                out.fill(batch, |_, lane| Raw::word(truth.contains(lane).into()));
            }
        }
    }

    fn evaluate<const N: usize>(&mut self, id: ExprId, batch: &Batch<N>, out: &mut Values<N>) {
        let (chart, len) = (self.chart(), batch.len());
        let (node, shape_of) = (&chart.exprs[id], |id: ExprId| chart.exprs[id].shape);
        match node.op {
            Op::Const(raw) => {
                (0..node.shape.words()).for_each(|part| out.0[part][..len].fill(raw.0[part]))
            }
            Op::Load(place) => self.gather(place, batch, out),
            Op::Select(test, then, otherwise) => self.select(test, [then, otherwise], batch, out),
            Op::Unary(operation, a) => {
                self.evaluate(a, batch, out);
                maths::unary(operation, shape_of(a), len, out);
            }
            Op::Binary(operation, a, b) => {
                self.evaluate(a, batch, out);
                maths::binary(
                    operation,
                    [shape_of(a), shape_of(b)],
                    len,
                    out,
                    &self.part(b, batch),
                );
            }
            Op::Ternary(operation, a, b, c) => {
                self.evaluate(a, batch, out);
                maths::ternary(
                    operation,
                    node.shape,
                    len,
                    out,
                    &self.part(b, batch),
                    &self.part(c, batch),
                );
            }
            Op::Compare(compare, a, b) => {
                self.part_into(a, batch, out);
                maths::compare(compare, shape_of(a), len, out, &self.part(b, batch));
            }
            _ => self.evaluate_rare(id, batch, out),
        }
    }

    #[inline(never)]
    fn evaluate_rare<const N: usize>(&mut self, id: ExprId, batch: &Batch<N>, out: &mut Values<N>) {
        let (chart, first_slot) = (self.chart(), self.block.first_slot);
        let shape = chart.exprs[id].shape;
        match chart.exprs[id].op {
            Op::Random(low, high) => {
                let (low, high) = (self.part(low, batch), self.part(high, batch));
                out.fill(batch, |index, lane| {
                    maths::between(shape, low.0[0][index], high.0[0][index], self.draw(lane))
                });
            }
            Op::Field(field) => out.fill(batch, |_, lane| {
                let (letter, offsets) = (&self.scratch.hand[lane], &chart.fields[field].offsets);
                let found =
                    offsets.binary_search_by_key(&(letter.class as usize), |offset| offset.0);
                found.map_or(Raw::default(), |found| {
                    Raw::from_words(shape, &letter.words[offsets[found].1..])
                })
            }),
            Op::Sender => out.fill(batch, |_, lane| Raw::wide(self.scratch.hand[lane].sender.0)),
            Op::Myself => out.fill(batch, |_, lane| Raw::wide(self.entity(lane).0)),
            Op::Peer(peer, entity) => {
                let entities = self.part(entity, batch);
                out.fill(batch, |index, lane| {
                    let entity = Entity(entities.get(index, Shape::Entity).as_wide());
                    let (wanted, read) =
                        (&chart.peers[peer], self.host.peer(first_slot + lane, peer, entity));
                    read.unwrap_or(Ok(wanted.default)).unwrap_or_else(|instead| {
                        self.block.output.fault_once(lane, mix(instead.0, peer as u64), || {
                            format!(
                                "`{}` reads `{}` of {entity} as `{}`, but {instead}",
                                chart.name, wanted.name, wanted.ty
                            )
                        });
                        wanted.default
                    })
                });
            }
            Op::Seed => out.fill(batch, |_, lane| {
                Raw::wide(self.moment.seed ^ self.number(lane).wrapping_mul(0xD134_2543_DE82_EF95))
            }),
            ref op => self.evaluate_timer(op, batch, out),
        }
    }

    #[inline(always)]
    fn gather<const N: usize>(&self, place: Place, batch: &Batch<N>, out: &mut Values<N>) {
        if !matches!(place.shape, Shape::Int | Shape::Float | Shape::Vec3) {
            return out.fill(batch, |_, lane| self.block.get(place, lane));
        }
        for part in 0..place.shape.words() {
            let column = &self.block.words[self.column(place.column as usize + part)];
            out.0[part].iter_mut().zip(batch.lanes()).for_each(|(word, lane)| *word = column[lane]);
        }
    }

    #[inline(always)]
    fn scatter<const N: usize>(&mut self, place: Place, batch: &Batch<N>, values: &Values<N>) {
        if !matches!(place.shape, Shape::Int | Shape::Float | Shape::Vec3) {
            let put = |(index, lane)| self.block.put(place, lane, values.get(index, place.shape));
            return batch.lanes().enumerate().for_each(put);
        }
        for part in 0..place.shape.words() {
            let range = self.column(place.column as usize + part);
            let column = &mut self.block.words[range];
            values.0[part].iter().zip(batch.lanes()).for_each(|(&word, lane)| column[lane] = word);
        }
    }

    /// Works out each side only for the lanes that take it, unless both take less time than that saves.
    #[inline(never)]
    fn select<const N: usize>(
        &mut self,
        test: ExprId,
        sides: [ExprId; 2],
        batch: &Batch<N>,
        out: &mut Values<N>,
    ) {
        let truth = self.part(test, batch);
        let shape = self.chart().exprs[sides[0]].shape;
        let taken = truth.0[0][..batch.len()].iter().sum::<u32>() as usize;
        if taken == 0 || taken == batch.len() {
            return self.part_into(sides[usize::from(taken == 0)], batch, out);
        }
        if sides.iter().all(|side| self.chart().exprs[*side].is_plain()) {
            self.part_into(sides[0], batch, out);
            return out.replace_unless(&truth, &self.part(sides[1], batch), shape);
        }
        for (side, wanted) in sides.into_iter().zip([1, 0]) {
            let (mut some, mut places) = (Batch { lanes: [0; N], len: 0 }, [0u8; N]);
            for index in 0..batch.len() {
                (some.lanes[some.len % N], places[some.len % N]) =
                    (batch.lanes[index], index as u8);
                some.len += usize::from(truth.0[0][index] == wanted);
            }
            if some.len > 0 {
                let values = self.part(side, &some);
                (0..some.len())
                    .for_each(|index| out.set(places[index].into(), values.get(index, shape)));
            }
        }
    }

    /// The top 32 bits of the bot's next random number.
    fn draw(&mut self, lane: usize) -> u32 {
        let Some(place) = self.chart().random else { return 0 };
        let mut stream = SplitMix64::seed_from_u64(self.block.get(place, lane).as_wide());
        let drawn = stream.next_u64();
        self.block.put(place, lane, Raw::wide(u64::from_le_bytes(stream.state())));
        (drawn >> 32) as u32
    }

    /// The number of the bot's entity.
    pub(super) fn number(&self, lane: usize) -> u64 {
        self.entity(lane).get().unwrap_or(u64::MAX)
    }
}

impl<const N: usize> Values<N> {
    /// Sets each value from its index and its lane.
    #[inline(always)]
    pub(super) fn fill(&mut self, batch: &Batch<N>, mut value: impl FnMut(usize, usize) -> Raw) {
        batch.lanes().enumerate().for_each(|(index, lane)| self.set(index, value(index, lane)));
    }
}
