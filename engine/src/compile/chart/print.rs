//! Writes an expression back as text, for explanations and warnings.

use super::{Binary, Chart, Compare, ExprId, Op, Unary};

/// Below this many levels an expression is cut short, since shared parts can make its text vast.
const LEVELS: usize = 5;
/// Likewise after this many parts of an `&&` or `||`.
const PARTS: usize = 8;

impl Chart {
    /// The expression much as a designer would write it, with named conditions spelt out.
    pub(crate) fn print(&self, id: ExprId) -> String {
        self.print_levels(id, LEVELS)
    }

    fn print_levels(&self, id: ExprId, levels: usize) -> String {
        let node = &self.exprs[id];
        if levels == 0 && node.depth > 1 {
            return "...".into();
        }
        let inner = |part: ExprId| self.print_levels(part, levels - 1);
        let tight = |part: ExprId| match self.is_infix(part) {
            true => format!("({})", inner(part)),
            false => inner(part),
        };
        let joined =
            |sign: &str| node.op.parts().map(tight).collect::<Vec<_>>().join(&format!(" {sign} "));
        let call = |name: &str| {
            format!("{name}({})", node.op.parts().map(inner).collect::<Vec<_>>().join(", "))
        };
        let named = |operation: &dyn std::fmt::Debug| format!("{operation:?}").to_lowercase();
        match node.op {
            Op::Const(raw) => raw.value(node.shape).to_string(),
            Op::Load(place) => match self.variables.iter().find(|variable| variable.place == place)
            {
                Some(variable) => variable.name.clone(),
                None => self.cell(place.cell).fact.name(self),
            },
            Op::Active(state) => format!("in({:?})", self.state(state).label()),
            Op::Not(part) => format!("!{}", tight(part)),
            Op::All(ref parts) | Op::Any(ref parts) => {
                let loose = |&part: &ExprId| match self.exprs[part].op {
                    Op::Compare(..) => inner(part),
                    _ => tight(part),
                };
                let shown = parts
                    .iter()
                    .take(PARTS)
                    .map(loose)
                    .chain((parts.len() > PARTS).then(|| "...".to_owned()));
                shown.collect::<Vec<_>>().join(if matches!(node.op, Op::All(_)) {
                    " && "
                } else {
                    " || "
                })
            }
            Op::Compare(compare, a, b) => format!("{} {} {}", inner(a), compare.sign(), inner(b)),
            Op::Select(a, b, c) => format!("{} ? {} : {}", tight(a), tight(b), tight(c)),
            Op::Unary(Unary::ToFloat, part) => self.print_levels(part, levels),
            Op::Unary(Unary::Negate, part) => format!("-{}", tight(part)),
            Op::Unary(axis @ (Unary::X | Unary::Y | Unary::Z), part) => {
                format!("{}.{}", tight(part), named(&axis))
            }
            Op::Unary(operation, _) => call(&named(&operation)),
            Op::Binary(operation, ..) => {
                operation.sign().map_or_else(|| call(&named(&operation)), joined)
            }
            Op::Ternary(operation, ..) => call(&named(&operation)),
            Op::Random(..) => call("random"),
            Op::Field(field) => format!("event.{}", self.fields[field].name),
            Op::Sender => "event.sender".into(),
            Op::Myself => "self".into(),
            Op::Ask(condition, _) => call(&self.conditions[condition].name),
            Op::Call(function, _) => call(&self.functions[function].name),
            Op::Curve(curve, _) => call(&self.curves[curve].name),
            Op::Ticket(token, _, argument) | Op::Free(token, _, argument) => {
                let mut text = self.tokens[token].name.clone();
                if self.exprs.as_constant(argument) != Some(false.into()) {
                    text += &format!("({})", inner(argument));
                }
                if matches!(node.op, Op::Free(..)) { format!("free({text})") } else { text }
            }
            Op::Peer(peer, entity) => format!("{}.{}", tight(entity), self.peers[peer].name),
            Op::Exists(_) => call("exists"),
            Op::Dt(_) => "dt".into(),
            Op::TimeInState(_) => "time_in_state".into(),
            Op::Aged(_) => "time_in_state > 0".into(),
            Op::Elapsed(..) => call("after"),
            Op::Every(..) => call("every"),
            Op::Now | Op::Start(_) | Op::Effort { .. } | Op::Seed | Op::FirstThink(_) => {
                "...".into()
            }
        }
    }

    fn is_infix(&self, id: ExprId) -> bool {
        match self.exprs[id].op {
            Op::All(_) | Op::Any(_) | Op::Compare(..) | Op::Select(..) => true,
            Op::Binary(operation, ..) => operation.sign().is_some(),
            Op::Unary(Unary::ToFloat, part) => self.is_infix(part),
            _ => false,
        }
    }
}

impl Compare {
    pub(crate) const ALL: [Compare; 6] = [
        Compare::Equal,
        Compare::NotEqual,
        Compare::Less,
        Compare::AtMost,
        Compare::Greater,
        Compare::AtLeast,
    ];

    pub(crate) fn sign(self) -> &'static str {
        match self {
            Compare::Equal => "==",
            Compare::NotEqual => "!=",
            Compare::Less => "<",
            Compare::AtMost => "<=",
            Compare::Greater => ">",
            Compare::AtLeast => ">=",
        }
    }
}

impl Binary {
    pub(crate) const INFIX: [Binary; 5] =
        [Binary::Add, Binary::Subtract, Binary::Multiply, Binary::Divide, Binary::Remainder];

    pub(crate) fn sign(self) -> Option<&'static str> {
        Binary::INFIX
            .iter()
            .position(|&infix| infix == self)
            .map(|index| ["+", "-", "*", "/", "%"][index])
    }
}
