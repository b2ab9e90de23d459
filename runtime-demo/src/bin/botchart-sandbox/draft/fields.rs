//! The form of each kind of thing: a row for each of its keys.

use botchart_sandbox::ScenarioFile;

use super::Part;

pub(crate) struct Field {
    pub(crate) key: &'static str,
    pub(crate) label: &'static str,
    pub(crate) control: Control,
    pub(crate) need: Need,
    pub(crate) help: &'static str,
}

/// What a key holds.
#[derive(Clone, Copy)]
pub(crate) enum Control {
    Text,
    Guard,
    /// Texts, which are typed with commas between them.
    Names,
    /// A machine's file.
    Machine,
    Choice(fn(&ScenarioFile) -> Vec<String>),
    Flag,
    /// A whole number, from 0.
    Count,
    /// With its unit.
    Number(&'static str),
    /// With what each is called.
    Numbers(&'static [&'static str]),
    Colour,
}

/// What it means if the key is left out. Values are JSON.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    Required,
    /// The same as this value.
    Usual(&'static str),
    /// What these words say. Switching the key on gives it this value.
    Off(&'static str, &'static str),
}

use Control::{Choice, Colour, Count, Flag, Guard, Machine, Names, Number, Numbers, Text};
use Need::{Off, Required, Usual};

type Row = (&'static str, &'static str, Control, Need, &'static str);

const PLACE: Control = Numbers(&["x", "y", "z"]);
const METRES: Control = Number(" m");
const SECONDS: Control = Number(" s");
const DEGREES: Control = Number("°");
const AMOUNT: Control = Number("");
const TEAM: Control = Choice(|spec| spec.teams.iter().map(|team| team.name.clone()).collect());
const POINTS: Control = Choice(|_| words(&["kills", "captures", "arrivals"]));
const BODY: Control = Choice(|_| words(&["walker", "flyer", "tower", "giant", "none"]));
const WEAPON: Control = Choice(|spec| [weapons(spec), words(&["none"])].concat());
const ITEM: Control = Choice(|spec| [words(&["health", "armour"]), weapons(spec)].concat());
const ROUTE: Control = Choice(|spec| spec.routes.keys().cloned().collect());
const CHARACTER: Control =
    Choice(|spec| spec.spawns.iter().flat_map(|spawn| spawn.names.clone()).collect());
const NOTE: Row = ("note", "Note", Text, Usual("\"\""), "A comment, which changes nothing.");

fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(|&word| word.to_owned()).collect()
}

fn weapons(spec: &ScenarioFile) -> Vec<String> {
    spec.weapon_names().map(str::to_owned).collect()
}

#[rustfmt::skip]
fn rows(part: Part) -> &'static [Row] {
    match part {
        Part::Scenario => &[
            ("name", "Name", Text, Required, "What menus and reports call it."),
            ("about", "About", Text, Usual("\"\""), "A sentence for the top of the window."),
            NOTE,
        ],
        Part::Level => &[
            ("floor", "Floor", Numbers(&["x", "z"]), Off("none", "[40, 28]"), "The size of a floor with a low rim, in metres."),
            ("mesh", "Mesh", Text, Usual("\"\""), "An .obj, .gltf or .glb file beside the scenario, with y up."),
            ("scale", "Mesh scale", AMOUNT, Usual("1"), "Multiplies the size of the mesh."),
            ("climb", "Highest step", METRES, Usual("0.5"), "Raise it if bots do not take the stairs of a mesh."),
        ],
        Part::Rules => &[
            ("points", "Points for", POINTS, Usual("\"kills\""), "Captures need a flag for each team, and arrivals a goal."),
            ("score", "Score to win", Count, Off("none", "10"), "The score that wins a round."),
            ("last_standing", "Last team wins", Flag, Usual("false"), "The last team with anybody alive or still to come wins."),
            ("seconds", "Time limit", SECONDS, Off("none", "120"), "The higher score then wins."),
            ("disarm", "Disarm chance", AMOUNT, Usual("0"), "The chance, from 0 to 1, that a hit knocks a weapon away."),
        ],
        Part::Team => &[
            ("color", "Colour", Colour, Off("automatic", "[200, 200, 200]"), "Of its characters."),
            ("flag", "Flag", PLACE, Off("none", "[0, 0, 0]"), "Where its flag stands."),
            ("goal", "Goal", PLACE, Off("none", "[0, 0, 0]"), "A member that gets here leaves the field, and may score."),
            ("points", "Points for", POINTS, Off("as for all", ""), "What scores for this team."),
            ("score", "Score to win", Count, Off("as for all", "10"), "The score with which this team wins a round."),
        ],
        Part::Spawn => &[
            ("team", "Team", TEAM, Required, "Each team is the enemy of all others."),
            ("machine", "Machine", Machine, Required, "The file of the chart that its bots run."),
            ("at", "Place", PLACE, Required, "The middle of the front rank."),
            ("facing", "Facing", DEGREES, Usual("0"), "From +x towards +z."),
            ("count", "Count", Count, Usual("1"), "How many characters come in each wave."),
            ("ranks", "Ranks", Count, Usual("1"), "In how many rows they stand."),
            ("spacing", "Spacing", METRES, Usual("1.5"), "How far apart they stand."),
            ("names", "Names", Names, Usual("[]"), "For their tags, with commas between them."),
            ("route", "Route", ROUTE, Off("none", ""), "The waypoints that the machine may follow."),
            ("anchor", "Anchor", CHARACTER, Off("none", ""), "A character that the machine may follow."),
            ("body", "Body", BODY, Usual("\"walker\""), "With none it is a director, which leads from outside the world."),
            ("weapon", "Weapon", WEAPON, Usual("\"rifle\""), "What they start with."),
            ("health", "Health", AMOUNT, Usual("100"), "What they start with."),
            ("armour", "Armour", AMOUNT, Usual("0"), "Is taken off each hit."),
            ("speed", "Speed", Number(" m/s"), Usual("4.5"), "At most 10."),
            ("respawn", "Respawn", SECONDS, Off("never", "3"), "How long the dead stay dead."),
            ("start", "Comes after", SECONDS, Usual("0"), "When the first wave comes."),
            ("waves", "Waves", Count, Usual("1"), "How many times the group comes."),
            ("every", "Between waves", SECONDS, Usual("0"), "From one wave to the next."),
            ("player", "Player", Count, Off("none", "0"), "The player, from 0, who may drive the first of them."),
            NOTE,
        ],
        Part::Route => &[],
        Part::BotRule => &[
            ("at_most", "At most", Count, Required, "Of how many bots in one team the guard may be true."),
            ("when", "Bots for which", Guard, Required, "A guard, such as in('attack')."),
            ("team", "Team", TEAM, Off("each", ""), "The only team that the rule is about."),
            ("for", "Tolerated for", SECONDS, Usual("0"), "How long there may be more."),
            NOTE,
        ],
        Part::Weapon => &[
            ("damage", "Damage", Numbers(&["from", "to"]), Usual("[7, 11]"), "Of one hit, before armour."),
            ("range", "Range", METRES, Usual("28"), "How far it reaches."),
            ("speed", "Shot speed", Number(" m/s"), Usual("45"), "0 makes it a blade."),
            ("pellets", "Pellets", Count, Usual("1"), "Projectiles in a shot."),
            ("spread", "Spread", DEGREES, Usual("3"), "The whole angle that they scatter over."),
            ("interval", "Interval", SECONDS, Usual("0.25"), "Between two attacks."),
            ("ammo", "Ammo", Count, Usual("12"), "Shots between two reloads."),
            ("reload", "Reload", SECONDS, Usual("1.8"), "How long a reload takes."),
            ("noise", "Noise", AMOUNT, Usual("400"), "500 carries as far as a listener can hear."),
        ],
        Part::Pickup => &[
            ("item", "Item", ITEM, Required, "What lies there."),
            ("at", "Place", PLACE, Required, "Where it lies."),
            ("respawn", "Respawn", SECONDS, Usual("15"), "How long after being taken it is back."),
        ],
        Part::Block | Part::Cover => &[
            ("at", "Place", PLACE, Required, "The middle of its underside."),
            ("size", "Size", PLACE, Required, "A height of 1.25 hides one who crouches, and lets one who stands fire."),
            ("turn", "Turn", DEGREES, Usual("0"), "From +x towards +z."),
        ],
        Part::Ramp => &[
            ("from", "From", PLACE, Required, "The middle of one end."),
            ("to", "To", PLACE, Required, "The middle of the other. Walkers take slopes of up to 46°."),
            ("width", "Width", METRES, Required, "From side to side."),
        ],
    }
}

impl Part {
    pub(crate) fn fields(self) -> impl Iterator<Item = Field> {
        let field = |&(key, label, control, need, help)| Field { key, label, control, need, help };
        rows(self).iter().map(field)
    }
}
