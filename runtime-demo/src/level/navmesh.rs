//! Where a walker can stand, how it slides along the edges of that, and the paths across it.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec3Swizzles};
use parry3d::query::PointQuery;
use parry3d::shape::{self, TriMesh};
use rerecast::DetailNavmesh;
use serde::Serialize;

use super::bake::NOWHERE_TO_WALK;

/// A point of the navmesh, and the face that it lies on.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Footing {
    pub(crate) point: Vec3,
    face: usize,
}

/// Where a walker can stand.
pub struct Navmesh {
    /// In the order of `paths`' polygons.
    faces: Vec<Face>,
    /// The faces that are not shut inside something solid, in the order of `finder`'s triangles.
    open: Vec<usize>,
    finder: TriMesh,
    paths: polyanya::Mesh,
}

struct Face {
    /// Ordered so that the inside is to the left of each edge in the xz plane.
    corners: [Vec3; 3],
    /// Across the edge that starts at each corner.
    neighbours: [Option<usize>; 3],
    /// Faces that a walker can cross between share an island.
    island: usize,
}

impl Face {
    fn centre(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / 3.0
    }

    fn edge(&self, index: usize) -> (Vec3, Vec3) {
        (self.corners[index], self.corners[(index + 1) % 3])
    }

    /// How far inside each edge a point is, times that edge's length.
    fn sides(&self, point: Vec2) -> [f32; 3] {
        [0, 1, 2].map(|index| {
            let (from, to) = self.edge(index);
            (to - from).xz().perp_dot(point - from.xz())
        })
    }

    /// The face's point above or below this one, if there is one.
    fn lift(&self, point: Vec2) -> Option<Vec3> {
        let [c, a, b] = self.sides(point);
        let inside = a >= 0.0 && b >= 0.0 && c >= 0.0 && a + b + c > 1e-6;
        let height = || {
            (a * self.corners[0].y + b * self.corners[1].y + c * self.corners[2].y) / (a + b + c)
        };
        inside.then(|| Vec3::new(point.x, height(), point.y))
    }
}

impl Navmesh {
    pub(super) fn new(
        baked: DetailNavmesh,
        is_open: impl Fn(Vec3) -> bool,
    ) -> Result<Self, String> {
        let mut faces = faces_of(&baked);
        join(&mut faces);
        number_islands(&mut faces);
        let open: Vec<_> = (0..faces.len())
            .filter(|&face| is_open(faces[face].centre() + Vec3::Y * 0.9))
            .collect();
        if open.is_empty() {
            return Err(NOWHERE_TO_WALK.to_owned());
        }
        let finder = super::shape_of(open.iter().map(|&face| faces[face].corners))?;
        let paths = path_mesh(&faces);
        Ok(Self { faces, open, finder, paths })
    }

    /// Its triangles.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.open.iter().map(|&face| self.faces[face].corners)
    }

    /// The corners of the shortest way between the points of the navmesh that are nearest to these two.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        self.path_between(self.nearest(from), self.nearest(to))
    }

    pub(crate) fn nearest(&self, point: Vec3) -> Footing {
        let nearest = self.finder.project_local_point(point, false);
        Footing { point: nearest.point, face: self.open[nearest.subshape as usize] }
    }

    /// The nearest point that a walker can get to from `start`.
    pub(crate) fn nearest_from(&self, start: Footing, point: Vec3) -> Footing {
        let nearest = self.nearest(point);
        if self.connects(start, nearest) {
            return nearest;
        }
        let project = |face: usize| {
            let [a, b, c] = self.faces[face].corners;
            Footing {
                point: shape::Triangle::new(a, b, c).project_local_point(point, true).point,
                face,
            }
        };
        let reachable = self
            .open
            .iter()
            .filter(|&&face| self.faces[face].island == self.faces[start.face].island);
        let distance = |footing: &Footing| footing.point.distance_squared(point);
        reachable
            .map(|&face| project(face))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(start)
    }

    pub(crate) fn connects(&self, a: Footing, b: Footing) -> bool {
        self.faces[a.face].island == self.faces[b.face].island
    }

    /// Takes a short step, and slides along any edge of the navmesh that is in the way.
    pub(crate) fn slide(&self, from: Footing, step: Vec2) -> Footing {
        const MOST_FACES: usize = 32;
        let target = from.point.xz() + step;
        let (mut queue, mut queued) = ([from.face; MOST_FACES], 1);
        let mut best = from;
        for next in 0..MOST_FACES {
            let Some(&face) = queue[..queued].get(next) else { break };
            if let Some(point) = self.faces[face].lift(target) {
                return Footing { point, face };
            }
            for (index, neighbour) in self.faces[face].neighbours.into_iter().enumerate() {
                let edge = self.faces[face].edge(index);
                let point = nearest_on_edge(edge, target);
                if point.xz().distance_squared(target) < best.point.xz().distance_squared(target) {
                    best = Footing { point, face };
                }
                let within_step = || {
                    nearest_on_edge(edge, from.point.xz()).xz().distance(from.point.xz())
                        <= step.length() + 0.01
                };
                if let Some(neighbour) = neighbour
                    && queued < MOST_FACES
                    && !queue[..queued].contains(&neighbour)
                    && within_step()
                {
                    queue[queued] = neighbour;
                    queued += 1;
                }
            }
        }
        best
    }

    /// Whether a walker can go straight to a point. In doubt it cannot.
    pub(crate) fn is_straight(&self, from: Footing, to: Vec3) -> bool {
        let (start, end) = (self.inset(from).xz(), to.xz());
        let left_of_way = |corner: Vec3| (end - start).perp_dot(corner.xz() - start) > 0.0;
        let mut face = &self.faces[from.face];
        for _ in 0..64 {
            let sides = face.sides(end);
            if sides.iter().all(|&side| side >= -1e-3) {
                return (face.centre().y - to.y).abs() < 1.5;
            }
            let exit = (0..3)
                .find(|&index| !left_of_way(face.edge(index).0) && left_of_way(face.edge(index).1));
            match exit.and_then(|index| face.neighbours[index]) {
                Some(next) => face = &self.faces[next],
                None => break,
            }
        }
        false
    }

    pub(crate) fn path_between(&self, from: Footing, to: Footing) -> Option<Vec<Vec3>> {
        if !self.connects(from, to) {
            return None;
        }
        if self.is_straight(from, to.point) {
            return Some(vec![to.point]);
        }
        let locate = |footing: Footing| {
            self.paths.get_closest_point_at_height(self.inset(footing).xz(), footing.point.y)
        };
        let path = self.paths.path(locate(from)?, locate(to)?)?;
        // The search is flat, but each of its turns is a corner of a face that it crosses.
        let crossed = path.polygons();
        let with_height = |turn: &Vec2| {
            let corners = crossed.iter().flat_map(|&(_, face)| self.faces[face as usize].corners);
            let nearest = corners.min_by(|a, b| {
                a.xz().distance_squared(*turn).total_cmp(&b.xz().distance_squared(*turn))
            });
            Vec3::new(turn.x, nearest.unwrap_or(to.point).y, turn.y)
        };
        let turns = path.path.split_last().map_or(&[][..], |(_, turns)| turns);
        Some(turns.iter().map(with_height).chain([to.point]).collect())
    }

    /// A point just inside the footing's face, where rounding cannot put it on another.
    fn inset(&self, footing: Footing) -> Vec3 {
        footing.point.move_towards(self.faces[footing.face].centre(), 0.02)
    }

    /// Points along the navmesh's outline, a body's width or so apart, each with the way out.
    pub(super) fn rim(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let faces = self.open.iter().map(|&face| &self.faces[face]);
        let edges = faces.flat_map(|face| {
            (0..3).filter(|&index| face.neighbours[index].is_none()).map(|index| face.edge(index))
        });
        edges.flat_map(|(from, to)| {
            let outward = Vec3::Y.cross(to - from).normalize_or_zero();
            let places = (from.distance(to) / 1.2).round() as u32;
            (0..places).map(move |place| {
                (from.lerp(to, (place as f32 + 0.5) / places as f32) - outward * 0.1, outward)
            })
        })
    }
}

fn nearest_on_edge((from, to): (Vec3, Vec3), point: Vec2) -> Vec3 {
    let along = (to - from).xz();
    from.lerp(
        to,
        (along.dot(point - from.xz()) / along.length_squared().max(1e-12)).clamp(0.0, 1.0),
    )
}

fn faces_of(baked: &DetailNavmesh) -> Vec<Face> {
    let corners = baked.meshes.iter().flat_map(|polygon| {
        let triangles = &baked.triangles[polygon.base_triangle_index as usize..]
            [..polygon.triangle_count as usize];
        let vertices = &baked.vertices[polygon.base_vertex_index as usize..];
        triangles.iter().map(|triangle| triangle.map(|corner| vertices[usize::from(corner)]))
    });
    corners
        .map(|[a, b, c]| Face { corners: [c, b, a], neighbours: [None; 3], island: usize::MAX })
        .collect()
}

/// The same faces for polyanya, whose own conversion compares every vertex with every triangle.
fn path_mesh(faces: &[Face]) -> polyanya::Mesh {
    let (mut layer, mut numbers) = (polyanya::Layer::default(), BTreeMap::new());
    let mut heights = Vec::new();
    for (index, face) in (0..).zip(faces) {
        let corners = face.corners.map(|corner| {
            let number = *numbers.entry(bits(corner)).or_insert_with(|| {
                layer.vertices.push(polyanya::Vertex::new(corner.xz(), Vec::new()));
                heights.push(corner.y);
                layer.vertices.len() - 1
            });
            layer.vertices[number].polygons.push(index);
            number as u32
        });
        layer.polygons.push(polyanya::Polygon::new(corners.into(), false));
    }
    layer.set_heights(heights).expect("each vertex has one");
    // Islands are told apart before a search starts, so polyanya needs none of its own.
    layer.bake_polygon_finder();
    let mut mesh = polyanya::Mesh { layers: vec![layer], ..Default::default() };
    mesh.reorder_neighbors_ccw_and_fix_corners();
    mesh.update_is_one_way();
    mesh
}

fn bits(point: Vec3) -> [u32; 3] {
    point.to_array().map(f32::to_bits)
}

fn join(faces: &mut [Face]) {
    let mut unmatched = BTreeMap::<_, (usize, usize)>::new();
    for face in 0..faces.len() {
        for index in 0..3 {
            let (from, to) = faces[face].edge(index);
            if let Some((other, other_index)) = unmatched.remove(&(bits(to), bits(from))) {
                faces[face].neighbours[index] = Some(other);
                faces[other].neighbours[other_index] = Some(face);
            } else {
                unmatched.insert((bits(from), bits(to)), (face, index));
            }
        }
    }
}

fn number_islands(faces: &mut [Face]) {
    for island in 0..faces.len() {
        let mut waiting = vec![island];
        while let Some(face) = waiting.pop() {
            if faces[face].island == usize::MAX {
                faces[face].island = island;
                waiting.extend(faces[face].neighbours.into_iter().flatten());
            }
        }
    }
}
