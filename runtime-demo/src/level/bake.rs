//! Solid triangles to walkable ones, by Recast's steps.

use std::collections::BTreeMap;

use glam::{UVec3, Vec3, Vec3A};
use rerecast::{
    Aabb3d, AreaType, BuildContoursFlags, CompactHeightfield, ContourSet, DetailNavmesh,
    HeightfieldBuilder, TriMesh,
};

use super::{Surface, Triangle, holes};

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
/// Cells between two samples of the ground's height.
const SAMPLES_APART: usize = 6;
/// The side of a tile, in cells. Its samples fit into the 127 vertices that Recast has for the heights of one polygon.
const TILE: usize = 8 * SAMPLES_APART;
/// Of a region, with its holes. The time to cut it into triangles grows faster than their square.
const MOST_CORNERS: usize = 200;
/// Merging a region's triangles takes the cube of its corners. Past this sum they stay as they are.
const MOST_MERGING: u64 = 250_u64.pow(3);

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
    let is_terrain = triangles.iter().any(|triangle| triangle.surface == Surface::Mesh);
    recast(mesh, bounds, cell, climb, is_terrain)
        .map_err(|error| format!("the navmesh cannot be baked: {error}"))
}

fn recast(
    mesh: TriMesh,
    aabb: Aabb3d,
    cell: f32,
    climb: f32,
    is_terrain: bool,
) -> Result<DetailNavmesh, Box<dyn std::error::Error>> {
    let [headroom, climb] = [HEADROOM, climb].map(|height| (height / CELL_HEIGHT).round() as u16);
    let mut solid =
        HeightfieldBuilder { aabb, cell_size: cell, cell_height: CELL_HEIGHT }.build()?;
    solid.rasterize_triangles(&mesh, climb)?;
    solid.filter_low_hanging_walkable_obstacles(climb);
    // It takes for a ledge what rises by more than this over two cells, as a plain slope does on coarse ones.
    let rise = 2.0 * cell * libm::tanf(STEEPEST_DEGREES.to_radians()) / CELL_HEIGHT;
    solid.filter_ledge_spans(headroom, climb.max(rise.ceil() as u16));
    solid.filter_walkable_low_height_spans(headroom);

    let mut open = solid.into_compact(headroom, climb)?;
    open.erode_walkable_area((CLEARANCE / cell).ceil() as u16);
    if is_terrain {
        cut_into_tiles(&mut open, is_beside_a_step);
    }
    let mut outlines = outline_regions(&mut open)?;
    if has_tangled_region(&outlines) {
        cut_into_tiles(&mut open, |_, _| true);
        outlines = outline_regions(&mut open)?;
    }
    holes::join_to_outlines(&mut outlines.contours);
    let merging: u64 = outlines.contours.iter().map(|it| (it.vertices.len() as u64).pow(3)).sum();
    let polygons = outlines.into_polygon_mesh(if merging > MOST_MERGING { 3 } else { 6 })?;
    let (height_samples_apart, height_error) = (SAMPLES_APART as f32 * cell, 2.5 * CELL_HEIGHT);
    Ok(DetailNavmesh::new(&polygons, &open, height_samples_apart, height_error)?)
}

fn outline_regions(
    open: &mut CompactHeightfield,
) -> Result<ContourSet, Box<dyn std::error::Error>> {
    let cell = open.cell_size;
    open.build_distance_field();
    let smallest_island = (SMALLEST_ISLAND / (cell * cell)) as u16;
    open.build_regions(0, smallest_island, 6 * smallest_island)?;
    let (outline_error, longest_edge) = (1.0, (12.0 / cell) as u16);
    Ok(open.build_contours(outline_error, longest_edge, BuildContoursFlags::default()))
}

/// Close rows of pillars make one region with a hole for each.
fn has_tangled_region(outlines: &ContourSet) -> bool {
    let mut corners = BTreeMap::<_, usize>::new();
    for contour in &outlines.contours {
        *corners.entry(contour.region).or_default() += contour.vertices.len();
    }
    corners.values().any(|&count| count > MOST_CORNERS)
}

/// A place to stand: its cell, and its index among all.
#[derive(Clone, Copy)]
struct Span {
    x: usize,
    z: usize,
    index: usize,
}

/// Gives each tile with a span that `needs_it` another area type than its neighbours, so that no region reaches beyond it.
fn cut_into_tiles(open: &mut CompactHeightfield, needs_it: fn(&CompactHeightfield, Span) -> bool) {
    let (width, depth) = (usize::from(open.width), usize::from(open.height));
    for (row, top) in (0..depth).step_by(TILE).enumerate() {
        for (column, left) in (0..width).step_by(TILE).enumerate() {
            let cells = (top..depth.min(top + TILE))
                .flat_map(|z| (left..width.min(left + TILE)).map(move |x| (x, z)));
            let spans: Vec<Span> = cells
                .flat_map(|(x, z)| {
                    open.cells[x + z * width].index_range().map(move |index| Span { x, z, index })
                })
                .filter(|span| open.areas[span.index].is_walkable())
                .collect();
            if spans.iter().any(|&span| needs_it(open, span)) {
                let area = AreaType(1 + (column % 2 + 2 * (row % 2)) as u8);
                spans.iter().for_each(|span| open.areas[span.index] = area);
            }
        }
    }
}

/// Uneven terrain needs tiles: it would otherwise be a few huge polygons, which cannot follow its hills.
fn is_beside_a_step(open: &CompactHeightfield, Span { x, z, index }: Span) -> bool {
    (0..4).any(|direction| {
        open.spans[index].con(direction).is_some_and(|layer| {
            let (.., beside) = open.con_indices(x as i32, z as i32, direction, layer);
            open.spans[beside].y != open.spans[index].y
        })
    })
}
