//! Statements in the form that is quickest to run for many bots.

use super::{Layout, Term};
use crate::Text;
use crate::chart::{
    Binary, Call, Chart, ExprId, Message, Op, Place, Raw, Shape, StateIndex, Statement,
};

pub(crate) enum Instruction {
    /// A plane gets a constant.
    Flag(usize, bool),
    /// A word column gets a constant.
    Word(usize, u32),
    /// A wide column gets a constant, or else the time.
    Wide(usize, Option<u64>),
    AddInt(usize, i32),
    AddFloat(usize, f32),
    /// `dt` times that sign.
    AddDt(usize, f32),
    CopyWords {
        to: usize,
        from: usize,
    },
    CopyWides {
        to: usize,
        from: usize,
    },
    /// A plane gets the value of a guard.
    Decide(usize, Term),
    Compute(Place, ExprId),
    If(Term, Box<[Box<[Instruction]>; 2]>),
    Effect(Effect),
    /// One of the program's procedures.
    Run(usize),
    Enter(StateIndex),
    Exit(StateIndex),
}

impl Instruction {
    /// Whether it is sure not to read which states are active.
    pub(super) fn is_blind(&self) -> bool {
        use Instruction::*;
        !matches!(self, Decide(..) | Compute(..) | If(..) | Effect(_) | Run(_) | Enter(_) | Exit(_))
    }
}

/// What reaches beyond the bot's cells.
pub(crate) enum Effect {
    Raise(Box<Call>),
    Send(Box<Message>),
    Cancel(Text),
    Act(Box<Call>),
    /// The task of that site.
    Start(usize),
    Stop(usize),
}

pub(crate) fn compile<'a>(
    chart: &Chart,
    layout: &Layout,
    statements: impl IntoIterator<Item = &'a Statement>,
) -> Box<[Instruction]> {
    let mut code = Vec::new();
    for statement in statements {
        let instruction = match statement {
            &Statement::Set(place, value) => {
                set(chart, layout, place, value, &mut code);
                continue;
            }
            Statement::If(test, then, otherwise) => {
                let branches = [then, otherwise].map(|branch| compile(chart, layout, branch));
                Instruction::If(Term::new(chart, *test), Box::new(branches))
            }
            Statement::Raise(call) => Instruction::Effect(Effect::Raise(Box::new(call.clone()))),
            Statement::Send(message) => Instruction::Effect(Effect::Send(message.clone())),
            Statement::Cancel(id) => Instruction::Effect(Effect::Cancel(*id)),
            Statement::Act(call) => Instruction::Effect(Effect::Act(Box::new(call.clone()))),
            Statement::Run(procedure) => Instruction::Run(*procedure),
            Statement::Enter(node) => Instruction::Enter(*node),
            Statement::Exit(node) => Instruction::Exit(*node),
        };
        code.push(instruction);
    }
    code.into()
}

pub(crate) fn start_task(chart: &Chart, layout: &Layout, site: usize) -> Vec<Instruction> {
    let code = compile(chart, layout, &chart.task_sites[site].start).into_iter();
    code.chain([Instruction::Effect(Effect::Start(site))]).collect()
}

fn set(chart: &Chart, layout: &Layout, place: Place, value: ExprId, code: &mut Vec<Instruction>) {
    let (to, parts) = (place.column as usize, 0..place.shape.words());
    let is_wide = matches!(place.shape, Shape::Entity | Shape::Text | Shape::Wide);
    match chart.exprs[value].op {
        Op::Const(raw) if place.shape == Shape::Bool => {
            code.push(Instruction::Flag(layout.flag(place), raw != Raw::default()))
        }
        _ if place.shape == Shape::Bool => {
            code.push(Instruction::Decide(layout.flag(place), Term::new(chart, value)))
        }
        Op::Const(raw) if is_wide => code.push(Instruction::Wide(to, Some(raw.as_wide()))),
        Op::Const(raw) => code.extend(parts.map(|part| Instruction::Word(to + part, raw.0[part]))),
        Op::Now => code.push(Instruction::Wide(to, None)),
        Op::Load(from) if from != place => {
            let from = from.column as usize;
            if is_wide {
                code.push(Instruction::CopyWides { to, from });
            } else {
                code.extend(
                    parts.map(|at| Instruction::CopyWords { to: to + at, from: from + at }),
                );
            }
        }
        _ => code.push(addition(chart, place, value).unwrap_or(Instruction::Compute(place, value))),
    }
}

/// `place += change` or `-=`, if the change is the same for all bots.
fn addition(chart: &Chart, place: Place, value: ExprId) -> Option<Instruction> {
    let Op::Binary(operation, old, change) = chart.exprs[value].op else { return None };
    let sign: i8 = match operation {
        _ if chart.exprs[old].op != Op::Load(place) => return None,
        Binary::Add => 1,
        Binary::Subtract => -1,
        _ => return None,
    };
    let column = place.column as usize;
    Some(match (place.shape, &chart.exprs[change].op) {
        (Shape::Int, Op::Const(raw)) => {
            Instruction::AddInt(column, (raw.0[0] as i32).checked_mul(sign.into())?)
        }
        (Shape::Float, Op::Const(raw)) => {
            Instruction::AddFloat(column, raw.as_float() * f32::from(sign))
        }
        (Shape::Float, Op::Dt(None)) => Instruction::AddDt(column, sign.into()),
        _ => return None,
    })
}
