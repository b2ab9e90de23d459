//! Damaged charts import or get a located error. What imports loads, runs, and exports or gets an error.

use botchart::import::{import, to_scxml};
use botchart_tests::generate::{Dice, damage, garble};
use botchart_tests::rig::Rig;
use botchart_tests::trial::seeds;

const SCXML: &str = include_str!("samples/everything.scxml");
const XSTATE: &str = include_str!("samples/everything.json");

/// Tells whether it imports.
fn survives(seed: u64, text: &str) -> bool {
    let imported = match import("chart", text) {
        Ok(imported) => imported,
        Err(problems) => {
            assert!(
                problems.iter().any(|problem| problem.is_error() && problem.line > 0),
                "BOTCHART_SEED={seed}: {problems}"
            );
            // Only the chart's structure may be at fault, never an expression or a name that the import wrote.
            let is_ours = |problem: &botchart::Problem| {
                problem.message.starts_with("as a machine")
                    && !["misuse", "limit"].contains(&problem.code)
            };
            assert!(!problems.iter().any(is_ours), "BOTCHART_SEED={seed}: {problems}\n{text}");
            return false;
        }
    };
    let machine = super::load(&imported);
    Rig::of(&machine, 0).send("go").ticks(2);
    if let Ok(scxml) = to_scxml(&machine) {
        import("again", &scxml)
            .unwrap_or_else(|problems| panic!("BOTCHART_SEED={seed}: {problems}\n{scxml}"));
    }
    true
}

fn assert_mixed(outcomes: impl Iterator<Item = bool>) {
    let (imported, refused): (Vec<bool>, Vec<bool>) = outcomes.partition(|&imports| imports);
    assert!(
        imported.len().min(refused.len()) >= (imported.len() + refused.len()) / 10,
        "{} import, {} do not",
        imported.len(),
        refused.len()
    );
}

#[test]
fn damaged_scxml() {
    assert!(survives(0, SCXML));
    assert_mixed(seeds(50).map(|seed| {
        // Most damage goes into the values of attributes, since the XML parser stops nearly all the rest.
        let (mut dice, mut pieces) =
            (Dice::new(&[seed]), SCXML.split('"').map(str::to_owned).collect::<Vec<_>>());
        for _ in 0..=dice.below(4) {
            let [index, other] =
                [(); 2].map(|()| 2 * dice.below(pieces.len() / 2) + usize::from(dice.chance(95)));
            pieces[index] = if dice.chance(30) {
                pieces[other].clone()
            } else {
                garble(&pieces[index], &mut dice)
            };
        }
        survives(seed, &pieces.join("\""))
    }));
}

#[test]
fn damaged_xstate() {
    assert!(survives(0, XSTATE));
    assert_mixed(seeds(50).map(|seed| {
        let (mut dice, mut json) = (Dice::new(&[seed]), serde_json::from_str(XSTATE).unwrap());
        (0..=dice.below(3)).for_each(|_| damage(&mut json, &mut dice));
        survives(
            seed,
            &if dice.chance(10) { garble(&json.to_string(), &mut dice) } else { json.to_string() },
        )
    }));
}
