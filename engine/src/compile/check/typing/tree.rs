//! Types the nodes of trees.

use super::arguments::{self, Argument};
use super::expression::Context;
use super::statement::statements;
use super::{Checker, Node, NodeCode};
use crate::base::digest::mix_text;
use crate::compile::chart::{self, StateIndex};
use crate::compile::check::emit::compact;
use crate::compile::check::resolve::{NodeSource, Source};
use crate::document::model::{self, Need, NodeKind};

pub(super) fn tree(checker: &mut Checker, owner: StateIndex) {
    let (chart, sources) = (&checker.resolved.chart, &checker.resolved.sources);
    let node_at = |id: StateIndex| match &sources[id.index()] {
        Source::Node(node) => Some(node),
        _ => None,
    };
    // The named trees around the current node, each by its top node.
    let mut open: Vec<(StateIndex, Vec<Argument>)> = Vec::new();
    let nodes = chart.states[chart.state(owner).descendants()].iter();
    for (state, node) in nodes.map_while(|state| Some((state, node_at(state.id)?))) {
        if checker.typer.report.spend(&state.origin, 4).is_none() {
            break;
        }
        while open.pop_if(|tree| !chart.holds(tree.0, state.id)).is_some() {}
        if let Some((parameters, parent)) = node.parameters.as_ref().zip(state.parent) {
            // Conditions read them too, so the time is that of the drawn state.
            let cx = Context::guard(node.scope, owner, &chart.state(parent).origin);
            let cx = Context { arguments: open.last().map_or(&[], |tree| &tree.1), ..cx };
            let caller = node_at(parent).and_then(|it| it.model);
            let bound = arguments::bind(&mut checker.typer, cx, caller, parameters);
            open.push((state.id, bound));
        }
        let arguments = open.last().map_or(&[][..], |tree| &tree.1);
        let cx = Context { arguments, ..Context::guard(node.scope, state.id, &state.origin) };
        if let Some((code, need)) = code(checker, cx, node, owner).zip(need(checker, state, node)) {
            let node = describe(
                node,
                code,
                need.filter(|&it| it == 1 || it < state.children.len()),
                arguments,
            );
            checker.states[state.id.index()].node = Some(Box::new(node));
        }
    }
}

/// How many children of a parallel node must succeed, if not all.
fn need(checker: &mut Checker, state: &chart::State, node: &NodeSource) -> Option<Option<usize>> {
    let (Some(Need::Count(need)), count) =
        (node.model.and_then(|it| it.need), state.children.len())
    else {
        return Some(None);
    };
    if need <= count.max(1) {
        return Some(Some(need));
    }
    let message = format!("this node needs {need} of its children to succeed, and has {count}");
    checker.typer.report.fail(
        &state.origin.join("need"),
        "range",
        message,
        "need fewer, or add children",
    )
}

fn code<'a>(
    checker: &mut Checker<'_, 'a>,
    cx: Context,
    node: &NodeSource<'a>,
    owner: StateIndex,
) -> Option<NodeCode<'a>> {
    use model::Node as Keys;
    Some(match node.kind {
        NodeKind::Condition => {
            // A recheck asks it while it is not active, so the time is that of the drawn state.
            let cx = Context { state: Some(owner), ..cx };
            NodeCode::Guard(checker.guard(cx, &Keys::when, node.model?.when.as_ref()?)?.id)
        }
        NodeKind::Do => {
            NodeCode::Do(statements(&mut checker.typer, cx, "do", node.model?.statements.as_ref()?))
        }
        NodeKind::Task => {
            let (call, at) = node.call.as_ref()?;
            NodeCode::Task(checker.task(cx.at(at), call, node.model.is_some_and(|it| it.follow))?)
        }
        NodeKind::Wait | NodeKind::Timeout => {
            NodeCode::Timer(checker.seconds(cx, &Keys::seconds, &node.model?.seconds)?)
        }
        NodeKind::Cooldown => {
            NodeCode::Cooldown(checker.seconds(cx, &Keys::seconds, &node.model?.seconds)?)
        }
        NodeKind::Repeat | NodeKind::Retry => NodeCode::Loop(match &node.model?.times {
            Some(times) => Some(checker.number(cx.drawing(), &Keys::times, times)?),
            None => None,
        }),
        _ => NodeCode::None,
    })
}

/// `need` is `None` where a parallel needs all of its children.
fn describe<'a>(
    source: &NodeSource,
    code: NodeCode<'a>,
    need: Option<usize>,
    arguments: &[Argument],
) -> Node<'a> {
    let NodeSource { kind, model, call, label, .. } = source;
    let label = mix_text(*kind as u64, label.trim());
    let formulas =
        model.iter().flat_map(|node| [&node.seconds, &node.times]).flatten().map(|it| &it.0);
    let lines =
        model.iter().flat_map(|node| node.when.iter().chain(node.statements.iter().flatten()));
    let texts = formulas.chain(lines).map(String::as_str).chain(call.iter().map(|call| call.0));
    let texts: Vec<_> = texts.map(|text| arguments::expand(text, arguments)).collect();
    // A task does the same under any name.
    let start = if call.is_some() { 0 } else { label };
    let bare = chart::Node {
        kind: *kind,
        rechecks: model.is_some_and(|node| node.recheck == Some(true)),
        goes_on: !matches!(kind, NodeKind::Selector | NodeKind::Retry) && need != Some(1),
        quorum: need.filter(|&need| need > 1),
        resumes: model.is_some_and(|node| node.resume),
        latches: model.is_some_and(|node| node.latch),
        signature: texts.iter().fold(start, |digest, text| mix_text(digest, &compact(text))),
        label,
        passed: None,
        lost: None,
        done: None,
        succeeded: None,
        failed: None,
    };
    Node { bare, code, text: texts.concat() }
}
