//! Cuts a face into triangles that cover just that face, and point the same way.

use glam::{DVec3, Vec3};

use super::Triangles;

/// The time to cut a concave face can grow with the square of its corners.
const MOST_CORNERS: usize = 10_000;

/// There are at least three `corners`.
pub(super) fn triangulate(corners: &[Vec3], triangles: &mut Triangles) -> Result<(), String> {
    let cross = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3());
    let fan = || corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]);
    let normal: DVec3 = fan().map(cross).sum();
    let is_reversed = |triangle: [Vec3; 3]| cross(triangle).dot(normal) < 0.0;
    if !normal.is_finite() || !fan().any(is_reversed) {
        triangles.extend(fan());
        return Ok(());
    }
    if corners.len() > MOST_CORNERS {
        return Err(format!(
            "this concave face has more than {MOST_CORNERS} corners, which is the limit"
        ));
    }
    // Seen along the axis that is nearest to its normal, the face does not overlap itself.
    let axis = normal.abs().max_position();
    let flat = corners.iter().map(|corner| [1, 2].map(|turn| f64::from(corner[(axis + turn) % 3])));
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    for &ear in indices.as_chunks().0 {
        let [a, b, c] = ear.map(|index| corners[index]);
        triangles.push(if is_reversed([a, b, c]) { [c, b, a] } else { [a, b, c] });
    }
    Ok(())
}
