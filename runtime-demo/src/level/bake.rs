//! Solid triangles to walkable ones, by Recast's steps.

use glam::{UVec3, Vec3, Vec3A};
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, DetailNavmesh, HeightfieldBuilder, TriMesh};

use super::{Triangle, holes};

/// The most metres that a level may span along any axis.
const LARGEST: f32 = 500.0;
const FINEST_CELL: f32 = 0.2;
/// Larger levels get coarser cells, which bounds the time and memory of a bake.
const MOST_CELLS: f32 = 600_000.0;
const CELL_HEIGHT: f32 = 0.1;
const CLEARANCE: f32 = 0.4;
const HEADROOM: f32 = 1.9;
const STEEPEST_DEGREES: f32 = 46.0;
/// Square metres. Smaller islands, such as the tops of crates, are dropped.
const SMALLEST_ISLAND: f32 = 3.0;

pub(super) const NOWHERE_TO_WALK: &str = "the level has no ground to walk on: it needs faces that point up (+y), slope less than 46 degrees and are some metres wide";

pub(super) fn bake(triangles: &[Triangle], climb: f32) -> Result<DetailNavmesh, String> {
    let mut mesh = TriMesh {
        vertices: triangles.iter().flat_map(|triangle| triangle.corners).map(Vec3A::from).collect(),
        indices: (0..triangles.len() as u32).map(|index| UVec3::new(0, 1, 2) + 3 * index).collect(),
        area_types: vec![AreaType::NOT_WALKABLE; triangles.len()],
    };
    mesh.mark_walkable_triangles(STEEPEST_DEGREES.to_radians());
    let mut bounds =
        mesh.compute_aabb().ok_or("the level is empty: give it a `floor` or a `mesh`")?;
    let size = bounds.max - bounds.min;
    if !size.is_finite() || size.max_element() > LARGEST {
        return Err(format!(
            "the level spans {:.0} m, and the limit is {LARGEST} m: set its `scale`",
            size.max_element()
        ));
    }
    bounds.min -= Vec3::splat(FINEST_CELL);
    bounds.max += Vec3::new(FINEST_CELL, HEADROOM, FINEST_CELL);
    let cell = (size.x * size.z / MOST_CELLS).sqrt().max(FINEST_CELL);
    recast(mesh, bounds, cell, climb)
        .map_err(|error| format!("the navmesh cannot be baked: {error}"))
}

fn recast(
    mesh: TriMesh,
    aabb: Aabb3d,
    cell: f32,
    climb: f32,
) -> Result<DetailNavmesh, Box<dyn std::error::Error>> {
    let [headroom, climb] = [HEADROOM, climb].map(|height| (height / CELL_HEIGHT).round() as u16);
    let mut solid =
        HeightfieldBuilder { aabb, cell_size: cell, cell_height: CELL_HEIGHT }.build()?;
    solid.populate_from_trimesh(mesh, headroom, climb)?;

    let mut open = solid.into_compact(headroom, climb)?;
    open.erode_walkable_area((CLEARANCE / cell).ceil() as u16);
    open.build_distance_field();
    let smallest_island = (SMALLEST_ISLAND / (cell * cell)) as u16;
    open.build_regions(0, smallest_island, 6 * smallest_island)?;

    let (outline_error, longest_edge) = (1.0, (12.0 / cell) as u16);
    let mut outlines =
        open.build_contours(outline_error, longest_edge, BuildContoursFlags::default());
    holes::join_to_outlines(&mut outlines.contours);
    let polygons = outlines.into_polygon_mesh(6)?;
    let (height_samples_apart, height_error) = (6.0 * cell, 2.5 * CELL_HEIGHT);
    Ok(DetailNavmesh::new(&polygons, &open, height_samples_apart, height_error)?)
}
