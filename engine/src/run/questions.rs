//! All that bots ask of the world outside their block. Here the answers are noted for a trace or a recording, or recalled from one.

use super::{Bits, Block, Callers, Context, Scalar};
use crate::base::digest::{mix, mix_text};
use crate::base::limits;
use crate::compile::chart::{Raw, Shape};
use crate::program::{Ask, Column};
use crate::{Entity, GameFunction, Text, Value};

/// Where answers come from, and where they go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Answering {
    #[default]
    Live,
    /// Live, and kept in the block's output.
    Noted,
    /// From [`Host::recall`](super::Host::recall).
    Recalled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    Condition,
    Function,
    List,
    /// A published variable: no words if its bot is gone.
    Peer,
    Exists,
    /// The entities that hold a token.
    Holders,
}

pub(crate) struct Question<'a> {
    pub topic: Topic,
    pub name: &'a str,
    pub args: &'a [Value],
    /// Tells it from the others that a bot asks in one tick, whichever version of the machine asks. Recordings store it.
    pub key: u32,
}

/// A question that was asked, with its answer.
#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub topic: Topic,
    pub name: String,
    pub args: Vec<Value>,
    pub key: u32,
    pub words: Vec<u32>,
}

/// The answers that the bots of a block got. For a whole crowd, slots stand in for the lanes.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    /// Each with its lane, its key and the end of its words.
    pub answers: Vec<(usize, u32, usize)>,
    pub words: Vec<u32>,
    /// Those among the words.
    pub texts: Vec<Text>,
}

/// A function or a list of the game, by its index in the chart.
#[derive(Clone, Copy)]
pub(crate) enum Supplier {
    Function(usize),
    List(usize),
}

/// The items that a supplier has for some bots, one after the other.
#[derive(Debug, Default)]
pub(crate) struct Replies {
    /// Only the first `len` count. The rest is room for the next.
    pub words: Vec<u32>,
    pub len: usize,
    /// For each bot: where its items end, and whether it had too many.
    pub ends: Vec<(u32, bool)>,
}

impl<'a> Question<'a> {
    fn new(topic: Topic, name: &'a str, digest: u64, args: &'a [Value]) -> Question<'a> {
        let words = args.iter().flat_map(|&value| match value {
            // Processors differ in which NaN they make.
            Value::Float(number) if number.is_nan() => [!0; 3],
            Value::Vec3(parts) => parts.map(|it| if it.is_nan() { !0 } else { it.to_bits() }),
            _ => Raw::from(value).0,
        });
        let key = words.fold(mix(digest, topic as u64), |key, word| mix(key, word.into()));
        Question { topic, name, args, key: key as u32 }
    }

    pub(crate) fn answered(&self, words: &[u32]) -> Answer {
        let Question { topic, name, args, key } = *self;
        Answer { topic, name: name.into(), args: args.to_vec(), key, words: words.to_vec() }
    }
}

impl Answer {
    /// For [`Topic::Holders`].
    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        entities(&self.words)
    }
}

fn entities(words: &[u32]) -> impl Iterator<Item = Entity> {
    words.chunks_exact(2).map(|words| Entity(Raw::from_words(Shape::Entity, words).as_wide()))
}

impl Notes {
    /// Each with its lane and its key.
    #[cfg(feature = "debug")]
    pub(crate) fn each(&self) -> impl Iterator<Item = (usize, u32, &[u32])> {
        self.answers.iter().scan(0, |start, &(lane, key, end)| {
            Some((lane, key, &self.words[std::mem::replace(start, end)..end]))
        })
    }

    pub(crate) fn clear(&mut self) {
        self.answers.clear();
        self.words.clear();
        self.texts.clear();
    }
}

impl Replies {
    fn push(&mut self, words: &[u32]) {
        self.words.truncate(self.len);
        self.words.extend_from_slice(words);
        self.len = self.words.len();
        self.ends.push((self.len as u32, false));
    }

    /// The words of each bot.
    #[inline]
    pub(super) fn each(&self) -> impl Iterator<Item = &[u32]> {
        self.ends.iter().scan(0, |start, &(end, _)| {
            Some(&self.words[std::mem::replace(start, end as usize)..end as usize])
        })
    }
}

impl Context<'_> {
    /// Whether the game answers, and nobody listens.
    #[inline(always)]
    fn is_plain(&self) -> bool {
        self.moment.answering == Answering::Live && self.moment.watched.is_none()
    }

    fn is_recalled(&self) -> bool {
        self.moment.answering == Answering::Recalled
    }

    fn listens_to(&self, block: &Block, lane: usize) -> bool {
        self.moment.answering == Answering::Noted
            || self.moment.watched == Some(block.first_slot + lane)
    }

    fn note(&self, block: &mut Block, lane: usize, question: &Question, words: &[u32]) {
        if self.moment.answering == Answering::Noted {
            let notes = &mut block.output.notes;
            notes.words.extend_from_slice(words);
            notes.answers.push((lane, question.key, notes.words.len()));
            block.output.is_used = true;
        }
        #[cfg(feature = "debug")]
        if self.moment.watched == Some(block.first_slot + lane) {
            block.output.record.answers.push(question.answered(words));
        }
    }

    fn recall(&self, block: &mut Block, lane: usize, question: &Question) -> &[u32] {
        let words = self.host.recall(block.first_slot + lane, question);
        words.inspect(|words| self.note(block, lane, question, words)).unwrap_or_default()
    }

    /// Leaves in the lanes, which count from `first_lane`, those for which the condition is true.
    #[inline(always)]
    pub(super) fn ask(&self, block: &mut Block, ask: &Ask, first_lane: usize, lanes: &mut [u64]) {
        if self.is_plain() {
            self.host.ask(ask.condition, Callers { block, args: &ask.args, first_lane }, lanes);
        } else {
            self.ask_and_note(block, ask, first_lane, lanes);
        }
    }

    #[inline(never)]
    fn ask_and_note(&self, block: &mut Block, ask: &Ask, first_lane: usize, lanes: &mut [u64]) {
        let condition = &self.program.chart.conditions[ask.condition];
        for (first_lane, word) in (first_lane..).step_by(64).zip(lanes) {
            let asking = Bits(*word);
            if !self.is_recalled() {
                let callers = Callers { block, args: &ask.args, first_lane };
                self.host.ask(ask.condition, callers, std::slice::from_mut(word));
            }
            for (bit, lane) in asking.map(|bit| (bit, first_lane + bit)) {
                if self.is_recalled() || self.listens_to(block, lane) {
                    let args = arguments(block, &ask.args, lane);
                    let question = question(Topic::Condition, condition, &args);
                    if self.is_recalled() {
                        *word ^= u64::from(self.recall(block, lane, &question) != [1]) << bit;
                    } else {
                        self.note(block, lane, &question, &[(*word >> bit & 1) as u32]);
                    }
                }
            }
        }
    }

    /// Fills `replies` for the lanes.
    pub(super) fn supply(
        &self,
        block: &mut Block,
        supplier: Supplier,
        (args, first_lane): (&[Column], usize),
        lanes: &[u64],
        replies: &mut Replies,
    ) {
        replies.len = 0;
        replies.ends.clear();
        if !self.is_recalled() {
            self.host.supply(supplier, Callers { block, args, first_lane }, lanes, replies);
        }
        if self.is_plain() {
            return;
        }
        let (topic, function) = match supplier {
            Supplier::Function(index) => (Topic::Function, &self.program.chart.functions[index]),
            Supplier::List(index) => (Topic::List, &self.program.chart.lists[index]),
        };
        let (lanes, width) =
            (super::lanes_of(lanes).map(|lane| first_lane + lane), function.width());
        if self.is_recalled() {
            for lane in lanes {
                let args = arguments(block, args, lane);
                let words = self.recall(block, lane, &question(topic, function, &args));
                replies.push(&words[..(words.len() / width).min(limits::ITEMS) * width]);
            }
            return;
        }
        let has_text = function.fields.iter().any(|field| Shape::of(&field.1) == Shape::Text);
        for (lane, words) in lanes.zip(replies.each()) {
            if self.listens_to(block, lane) {
                let args = arguments(block, args, lane);
                self.note(block, lane, &question(topic, function, &args), words);
                let items = words.chunks_exact(width).take_while(|_| has_text);
                items.flat_map(|item| function.item(item)).for_each(|it| self.note_text(block, it));
            }
        }
    }

    fn note_text(&self, block: &mut Block, value: Value) {
        if let (Value::Text(text), Answering::Noted) = (value, self.moment.answering) {
            block.output.notes.texts.push(text);
        }
    }
}

/// Only as many count as the function has.
fn arguments(block: &Block, args: &[Column], lane: usize) -> [Value; limits::ARGUMENTS] {
    std::array::from_fn(|index| args.get(index).map_or(false.into(), |&it| block.value(it, lane)))
}

fn question<'a>(topic: Topic, function: &'a GameFunction, args: &'a [Value]) -> Question<'a> {
    Question::new(topic, &function.name, function.digest, &args[..function.args.len()])
}

/// A published variable of `other`.
pub(super) fn peer(bot: &mut Scalar, index: usize, other: Entity) -> Raw {
    let (context, lane, slot) = (bot.context, bot.lane, bot.slot());
    let (chart, args) = (&context.program.chart, [other.into()]);
    let wanted = &chart.peers[index];
    let question = || {
        Question::new(
            Topic::Peer,
            &wanted.name,
            mix_text(wanted.shape.words() as u64, &wanted.name),
            &args,
        )
    };
    if context.is_recalled() {
        let words = context.recall(bot.block, lane, &question());
        let is_there = words.len() == wanted.shape.words();
        return if is_there { Raw::from_words(wanted.shape, words) } else { wanted.default };
    }
    let value = context.host.peer(slot, index, other).map(|published| {
        published.unwrap_or_else(|instead| {
            let (reader, name, ty) = (&chart.name, &wanted.name, &wanted.ty);
            let message =
                || format!("`{reader}` reads `{name}` of {other} as `{ty}`, but {instead}");
            bot.block.output.fault_once(lane, mix(instead.0, index as u64), message);
            wanted.default
        })
    });
    if context.listens_to(bot.block, lane) {
        let words = value.as_ref().map_or(&[][..], |raw| &raw.0[..wanted.shape.words()]);
        context.note(bot.block, lane, &question(), words);
        value.into_iter().for_each(|raw| context.note_text(bot.block, raw.value(wanted.shape)));
    }
    value.unwrap_or(wanted.default)
}

pub(super) fn exists(bot: &mut Scalar, other: Entity) -> bool {
    let (context, lane, args) = (bot.context, bot.lane, [other.into()]);
    let question = || Question::new(Topic::Exists, "exists", 0, &args);
    if context.is_recalled() {
        return context.recall(bot.block, lane, &question()) == [1];
    }
    let truth = context.host.exists(bot.slot(), other);
    if context.listens_to(bot.block, lane) {
        context.note(bot.block, lane, &question(), &[truth.into()]);
    }
    truth
}

pub(super) fn ticket(bot: &Scalar, token: usize, [group, argument]: [Column; 2]) -> u64 {
    let [group, raw] = [group, argument].map(|column| bot.block.get(column, bot.lane));
    bot.context.program.chart.tokens[token].ticket(group.as_wide(), argument.shape, raw)
}

/// Whether one of the token is left, or the bot holds it, as of the last round of granting.
pub(super) fn is_free(bot: &mut Scalar, index: usize, operands: [Column; 2]) -> bool {
    let (context, lane, ticket) = (bot.context, bot.lane, ticket(bot, index, operands));
    let (token, own) = (&context.program.chart.tokens[index], context.host.who(bot.slot()).entity);
    let args = [bot.block.value(operands[1], lane)];
    let question =
        || Question::new(Topic::Holders, &token.name, mix(ticket, token.count.into()), &args);
    if context.is_recalled() {
        let words = context.recall(bot.block, lane, &question());
        return words.len() / 2 < token.count as usize || entities(words).any(|it| it == own);
    }
    let holders = context.host.holders(ticket);
    if context.listens_to(bot.block, lane) {
        let mut words = std::mem::take(&mut bot.block.scratch.holders);
        words.extend(holders.iter().flat_map(|it| [it.1.0 as u32, (it.1.0 >> 32) as u32]));
        context.note(bot.block, lane, &question(), &words);
        words.clear();
        bot.block.scratch.holders = words;
    }
    holders.len() < token.count as usize || holders.binary_search(&(ticket, own)).is_ok()
}
