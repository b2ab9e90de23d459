//! Joins the holes of a region to its outline. `rerecast` leaves them apart, and then fails or paves them over.

use glam::{I64Vec2, U16Vec3, Vec3Swizzles};
use rerecast::Contour;

type Vertex = (U16Vec3, u32);

/// Leaves one contour for each region, with a slit to each obstacle that it surrounds.
pub(super) fn join_to_outlines(contours: &mut Vec<Contour>) {
    let mut holes: Vec<_> = contours.extract_if(.., |contour| is_hole(&contour.vertices)).collect();
    // Nothing but the outline can then stand between a hole and the left.
    holes.sort_by_key(|hole| hole.vertices.iter().map(|vertex| vertex.0.x).min());
    for (index, hole) in holes.iter().enumerate() {
        let Some(outline) = contours.iter_mut().find(|outline| outline.region == hole.region)
        else {
            continue;
        };
        let unjoined = holes[index..].iter().filter(|other| other.region == hole.region);
        let rings = unjoined.chain([&*outline]).map(|contour| &contour.vertices[..]);
        let walls: Vec<_> = rings.flat_map(edges).collect();
        if let Some((outer, inner)) = shortest_slit(&outline.vertices, &hole.vertices, &walls) {
            let detour = [
                &hole.vertices[inner..],
                &hole.vertices[..=inner],
                &outline.vertices[outer..=outer],
            ]
            .concat();
            outline.vertices.splice(outer + 1..outer + 1, detour);
        }
    }
}

/// The indices of the nearest corners of an outline and a hole that see each other.
fn shortest_slit(
    outline: &[Vertex],
    hole: &[Vertex],
    walls: &[[I64Vec2; 2]],
) -> Option<(usize, usize)> {
    let ends = |(outer, inner): (usize, usize)| [corner(outline, outer), corner(hole, inner)];
    let mut pairs: Vec<_> = (0..outline.len())
        .flat_map(|outer| (0..hole.len()).map(move |inner| (outer, inner)))
        .collect();
    pairs.sort_by_key(|&pair| ends(pair)[0].distance_squared(ends(pair)[1]));
    pairs.into_iter().find(|&(outer, inner)| {
        let [from, to] = ends((outer, inner));
        let mut others = walls.iter().filter(|wall| !wall.contains(&from) && !wall.contains(&to));
        opens_to(outline, outer, to)
            && opens_to(hole, inner, from)
            && !others.any(|&wall| meet(wall, [from, to]))
    })
}

fn corner(ring: &[Vertex], index: usize) -> I64Vec2 {
    ring[index % ring.len()].0.xz().as_i64vec2()
}

fn edges(ring: &[Vertex]) -> impl Iterator<Item = [I64Vec2; 2]> {
    (0..ring.len()).map(move |index| [corner(ring, index), corner(ring, index + 1)])
}

/// Positive on the walkable side of an edge.
fn side([from, to]: [I64Vec2; 2], point: I64Vec2) -> i64 {
    (point - from).perp_dot(to - from)
}

fn is_hole(ring: &[Vertex]) -> bool {
    edges(ring).map(|edge| side(edge, I64Vec2::ZERO)).sum::<i64>() < 0
}

/// Whether a line from this corner to the point sets out over walkable ground.
fn opens_to(ring: &[Vertex], index: usize, point: I64Vec2) -> bool {
    let [before, here, after] = [ring.len() - 1, 0, 1].map(|offset| corner(ring, index + offset));
    let [first, second] = [[before, here], [here, after]].map(|edge| side(edge, point) > 0);
    if side([before, here], after) > 0 { first && second } else { first || second }
}

/// Touching counts, and so does lying on one line.
fn meet(a: [I64Vec2; 2], b: [I64Vec2; 2]) -> bool {
    let straddles =
        |line, [from, to]: [I64Vec2; 2]| side(line, from).signum() * side(line, to).signum() <= 0;
    straddles(a, b) && straddles(b, a)
}
