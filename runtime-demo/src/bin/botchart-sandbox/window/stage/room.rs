//! Finds each tag a place from which a line leads plainly to its own character.

use egui::{Pos2, Rect, Vec2};

/// How long a tag's line may be, in points. Only a tag that is needed goes as far as the last two.
const REACHES: [f32; 7] = [9.0, 19.0, 31.0, 46.0, 66.0, 100.0, 150.0];
/// Which way it may go, in degrees from straight up.
const ANGLES: [f32; 9] = [0.0, 40.0, -40.0, 70.0, -70.0, 100.0, -100.0, 135.0, -135.0];
/// A tag keeps this far from other characters, so that it does not seem to be theirs.
const CLEARANCE: f32 = 4.0;

/// One of the places around a head. The first is right above it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Spot(usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct Tag {
    pub(super) rect: Rect,
    pub(super) head: Pos2,
    pub(super) spot: Spot,
}

impl Tag {
    fn new(head: Pos2, size: Vec2, spot: Spot) -> Self {
        let angle = ANGLES[spot.0 % ANGLES.len()].to_radians();
        let way = Vec2::new(angle.sin(), -angle.cos());
        let side = (way * 1.6).clamp(-Vec2::ONE, Vec2::ONE);
        let centre = head + way * REACHES[spot.0 / ANGLES.len()] + side * size / 2.0;
        Self { rect: Rect::from_center_size(centre, size), head, spot }
    }

    pub(super) fn line(&self) -> [Pos2; 2] {
        [self.head, self.rect.clamp(self.head)]
    }
}

/// What is on the screen already.
pub(super) struct Room {
    pub(super) screen: Rect,
    /// The characters, each with its bars.
    pub(super) bodies: Vec<Rect>,
    /// What is written over the view.
    pub(super) covered: Vec<Rect>,
    pub(super) tags: Vec<Tag>,
}

impl Room {
    /// The nearest free place for the tag of `bodies[owner]`. A tag stays at its `earlier` spot while it can, so that it does not flicker.
    ///
    /// One that `is_needed` always gets a place.
    pub(super) fn claim(
        &mut self,
        owner: usize,
        size: Vec2,
        earlier: Option<Spot>,
        is_needed: bool,
    ) -> Option<Tag> {
        let tag = |spot| Tag::new(self.bodies[owner].center_top(), size, spot);
        let tags = |reaches: usize| (0..reaches * ANGLES.len()).map(|index| tag(Spot(index)));
        let is_free = |tag: &Tag| self.is_free(tag, owner, 0.0);
        let is_plain = |tag: &Tag| is_free(tag) && self.is_line_clear(tag);
        let home = Some(tag(Spot::default())).filter(|home| self.is_free(home, owner, CLEARANCE));
        let usual = home.into_iter().chain(earlier.map(tag));
        let found = usual.chain(tags(REACHES.len() - 2)).find(is_plain).or_else(|| {
            let any = || earlier.map(tag).into_iter().chain(tags(REACHES.len())).find(is_free);
            is_needed.then(|| any().unwrap_or(tag(Spot::default())))
        });
        self.tags.extend(found);
        found
    }

    fn is_free(&self, tag: &Tag, owner: usize, margin: f32) -> bool {
        let rect = tag.rect.expand(1.0 + margin);
        let is_too_near = |(index, body): (usize, &Rect)| {
            body.intersects(if index == owner { tag.rect } else { rect.expand(CLEARANCE) })
        };
        self.screen.contains_rect(tag.rect)
            && !self.covered.iter().any(|other| other.intersects(rect))
            && !self.tags.iter().any(|it| it.rect.intersects(rect) || cuts(it.line(), rect))
            && !self.bodies.iter().enumerate().any(is_too_near)
    }

    /// A line may pass over those who stand so close that they cover the head.
    fn is_line_clear(&self, tag: &Tag) -> bool {
        let line = tag.line();
        !self.tags.iter().any(|it| cuts(line, it.rect.expand(1.0)) || cross(line, it.line()))
            && !self.bodies.iter().any(|it| !it.expand(1.0).contains(tag.head) && cuts(line, *it))
    }
}

fn cross([a, b]: [Pos2; 2], [c, d]: [Pos2; 2]) -> bool {
    let side = |from: Pos2, to: Pos2, point: Pos2| (to - from).rot90().dot(point - from);
    side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0
}

/// A line that passes through a rectangle crosses one of its diagonals.
fn cuts(line: [Pos2; 2], rect: Rect) -> bool {
    line.iter().any(|&end| rect.contains(end))
        || cross(line, [rect.min, rect.max])
        || cross(line, [rect.left_bottom(), rect.right_top()])
}

#[cfg(test)]
mod tests {
    use egui::{pos2, vec2};
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::SplitMix64;

    use super::*;

    const SIZE: Vec2 = vec2(64.0, 15.0);

    fn room(heads: impl Iterator<Item = Pos2>) -> Room {
        let bodies = heads.map(|head| Rect::from_min_size(head, vec2(12.0, 20.0))).collect();
        let screen = Rect::from_min_size(Pos2::ZERO, vec2(700.0, 600.0));
        Room { screen, bodies, covered: Vec::new(), tags: Vec::new() }
    }

    #[test]
    fn the_tags_of_a_dozen_cover_nobody_and_no_line_runs_under_another_tag() {
        let (mut dice, mut placed) = (SplitMix64::seed_from_u64(1), 0);
        for _ in 0..100 {
            let mut head = |_| pos2(dice.random_range(20.0..260.0), dice.random_range(90.0..230.0));
            let mut room = room((0..12).map(&mut head));
            let tags: Vec<_> = (0..12).filter_map(|at| room.claim(at, SIZE, None, false)).collect();
            for (index, tag) in tags.iter().enumerate() {
                let [head, end] = tag.line();
                assert!(room.screen.contains_rect(tag.rect) && head.distance(end) > 6.0);
                assert!(room.bodies.iter().all(|body| !body.intersects(tag.rect)));
                for other in tags[..index].iter().chain(&tags[index + 1..]) {
                    let mut along = (0..=50).map(|step| head.lerp(end, step as f32 / 50.0));
                    assert!(
                        !other.rect.intersects(tag.rect)
                            && !along.any(|at| other.rect.contains(at))
                    );
                }
            }
            placed += tags.len();
        }
        assert!(placed > 1000, "only {placed} of 1,200 have a tag");
    }

    #[test]
    fn in_the_thick_of_a_crowd_only_a_needed_tag_is_shown_and_it_stands_outside() {
        let ranks =
            (0..81).map(|at| pos2(250.0 + (at % 9 * 13) as f32, 200.0 + (at / 9 * 21) as f32));
        let mut room = room(ranks);
        assert!(room.claim(40, SIZE, None, false).is_none());
        let tag = room.claim(40, SIZE, None, true).unwrap();
        assert!(room.bodies.iter().all(|body| !body.intersects(tag.rect)));
    }

    #[test]
    fn a_tag_keeps_its_spot_until_there_is_plenty_of_room_above_its_head() {
        let spot = |neighbour: f32| {
            let mut room = room([pos2(300.0, 300.0), pos2(300.0, neighbour)].into_iter());
            room.claim(0, SIZE, Some(Spot(14)), false).unwrap().spot
        };
        assert_eq!([258.0, 249.0, 238.0].map(spot), [Spot(14), Spot(14), Spot(0)]);
    }
}
