//! The list of built-in functions.

/// A built-in function or statement.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub name: &'static str,
    /// How it is called.
    pub signature: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// Whether it is a statement, and has no value.
    pub is_statement: bool,
}

const fn function(name: &'static str, signature: &'static str, summary: &'static str) -> Function {
    Function { name, signature, summary, is_statement: false }
}

const fn statement(name: &'static str, signature: &'static str, summary: &'static str) -> Function {
    Function { name, signature, summary, is_statement: true }
}

/// Every built-in function and statement.
pub const FUNCTIONS: &[Function] = &[
    function("in", "in(\"path\")", "Whether that state is active."),
    function("abs", "abs(x)", "The number without its sign."),
    function("sign", "sign(x)", "-1, 0 or 1."),
    function("min", "min(a, b)", "The smallest of two or more numbers."),
    function("max", "max(a, b)", "The largest of two or more numbers."),
    function("clamp", "clamp(x, low, high)", "The nearest number from low to high."),
    function("lerp", "lerp(a, b, t)", "The number or vector the share t of the way from a to b."),
    function("floor", "floor(x)", "The nearest int below or at x."),
    function("ceil", "ceil(x)", "The nearest int above or at x."),
    function("round", "round(x)", "The nearest int."),
    function("sqrt", "sqrt(x)", "The square root."),
    function("pow", "pow(x, y)", "x to the power of y."),
    function("exp", "exp(x)", "e to the power of x."),
    function("ln", "ln(x)", "The natural logarithm."),
    function("sin", "sin(radians)", "The sine."),
    function("cos", "cos(radians)", "The cosine."),
    function("tan", "tan(radians)", "The tangent."),
    function("atan2", "atan2(y, x)", "The angle of the point, in radians."),
    function("vec3", "vec3(x, y, z)", "A vector."),
    function("length", "length(v)", "A vector's length."),
    function("distance", "distance(a, b)", "The distance between two points."),
    function("dot", "dot(a, b)", "The dot product."),
    function("cross", "cross(a, b)", "The cross product."),
    function("normalize", "normalize(v)", "The vector at length 1."),
    function(
        "random",
        "random(low, high)",
        "A random number; for two ints an int, with both ends included.",
    ),
    function("full", "full(meter)", "Whether the meter is at 1."),
    function("empty", "empty(meter)", "Whether the meter is at 0."),
    function("exists", "exists(entity)", "Whether that entity is a bot that is still there."),
    function("is_on", "is_on(\"module\")", "Whether the module is switched on."),
    statement(
        "raise",
        "raise(\"event\", field: value)",
        "Raises an event, which is handled as the bot settles.",
    ),
    statement("send", "send(\"event\", field: value) to X after 1 as \"id\"", "Sends a message."),
    statement("cancel", "cancel(\"id\")", "Takes back the delayed messages with that id."),
    statement("switch_on", "switch_on(\"module\")", "Switches a module on."),
    statement(
        "switch_off",
        "switch_off(\"module\")",
        "Switches a module off; without a name, this one.",
    ),
    statement("restart", "restart(\"module\")", "Starts a module afresh."),
];
