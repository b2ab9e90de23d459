//! Operators and the built-in functions that depend on nothing but their arguments.

use botchart::Value::{self, Bool, Float, Int, Vec3};

pub(super) fn float(value: Value) -> f32 {
    match value {
        Float(number) => number,
        Int(number) => number as f32,
        other => panic!("{other} is not a number"),
    }
}

/// Converts `value` to the type of `model`.
pub(super) fn like(model: Value, value: Value) -> Value {
    if matches!(model, Float(_)) { Float(float(value)) } else { value }
}

pub(super) fn negate(value: Value) -> Value {
    match value {
        Int(number) => Int(number.saturating_neg()),
        Vec3(vector) => Vec3(vector.map(|part| -part)),
        number => Float(-float(number)),
    }
}

pub(super) fn binary(operator: &str, left: Value, right: Value) -> Value {
    match (left, right) {
        (Int(a), Int(b)) if operator != "/" => match operator {
            "+" => Int(a.saturating_add(b)),
            "-" => Int(a.saturating_sub(b)),
            "*" => Int(a.saturating_mul(b)),
            "%" => Int(a.checked_rem(b).unwrap_or(0)),
            _ => compare(operator, a, b),
        },
        (Int(_) | Float(_), Int(_) | Float(_)) => match (operator, float(left), float(right)) {
            ("+", a, b) => Float(a + b),
            ("-", a, b) => Float(a - b),
            ("*", a, b) => Float(a * b),
            ("/", a, b) => Float(a / b),
            ("%", a, b) => Float(libm::fmodf(a, b)),
            (_, a, b) => compare(operator, a, b),
        },
        (Vec3(a), Vec3(b)) if operator.ends_with('=') => compare(operator, a, b),
        (Vec3(_), _) | (_, Vec3(_)) => {
            let part = |value, axis: usize| {
                if let Vec3(vector) = value { Float(vector[axis]) } else { value }
            };
            Vec3([0, 1, 2].map(|axis| float(binary(operator, part(left, axis), part(right, axis)))))
        }
        _ => Bool((left == right) == (operator == "==")),
    }
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Value {
    Bool(match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        _ => a >= b,
    })
}

pub(super) fn call(name: &str, arguments: &[Value]) -> Value {
    match (name, arguments) {
        ("abs", &[Int(a)]) => Int(a.saturating_abs()),
        ("sign", &[Int(a)]) => Int(a.signum()),
        ("min", &[Int(a), Int(b)]) => Int(a.min(b)),
        ("max", &[Int(a), Int(b)]) => Int(a.max(b)),
        ("floor" | "ceil" | "round", &[Int(a)]) => Int(a),
        ("floor", &[Float(a)]) => Int(libm::floorf(a) as i32),
        ("ceil", &[Float(a)]) => Int(libm::ceilf(a) as i32),
        ("round", &[Float(a)]) => Int(libm::roundf(a) as i32),
        ("clamp", &[value, low, high]) => call("min", &[call("max", &[value, low]), high]),
        ("lerp", &[a, b, share]) => binary("+", a, binary("*", binary("-", b, a), share)),
        ("vec3", &[x, y, z]) => Vec3([x, y, z].map(float)),
        ("dot", &[Vec3(a), Vec3(b)]) => Float(a[0] * b[0] + a[1] * b[1] + a[2] * b[2]),
        ("cross", &[Vec3(a), Vec3(b)]) => {
            Vec3([(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]))
        }
        ("length", &[a]) => call("sqrt", &[call("dot", &[a, a])]),
        ("distance", &[a, b]) => call("length", &[binary("-", a, b)]),
        ("normalize", &[a]) => match float(call("length", &[a])) {
            length if length > 0.0 => binary("/", a, Float(length)),
            _ => Vec3([0.0; 3]),
        },
        _ => Float(maths(name, &arguments.iter().copied().map(float).collect::<Vec<_>>())),
    }
}

fn maths(name: &str, arguments: &[f32]) -> f32 {
    match (name, arguments) {
        ("abs", &[a]) => a.abs(),
        ("sign", &[a]) => f32::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
        ("min", &[a, b]) => pick(b < a || a.is_nan(), b, a),
        ("max", &[a, b]) => pick(b > a || a.is_nan(), b, a),
        ("sqrt", &[a]) => libm::sqrtf(a),
        ("exp", &[a]) => libm::expf(a),
        ("ln", &[a]) => libm::logf(a),
        ("sin", &[a]) => libm::sinf(a),
        ("cos", &[a]) => libm::cosf(a),
        ("tan", &[a]) => libm::tanf(a),
        ("pow", &[a, b]) => libm::powf(a, b),
        ("atan2", &[a, b]) => libm::atan2f(a, b),
        _ => panic!("no function `{name}` of {} numbers", arguments.len()),
    }
}

fn pick(first: bool, a: f32, b: f32) -> f32 {
    if first { a } else { b }
}
