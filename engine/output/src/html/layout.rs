//! Lays out a control-flow graph in rows, by Sugiyama's method.
//!
//! Every edge leaves the bottom of a block and enters the top of one. In each row that it passes, it gets a lane (a
//! dummy node), so that it never crosses a block. A back edge climbs in lanes to the left of its loop.

use crate::Graph;

/// The space between two rows, where edges bend.
pub(super) const ROW_GAP: f64 = 56.0;
pub(super) const COLUMN_GAP: f64 = 22.0;
const MARGIN: f64 = 8.0;
const STRAIGHTENING_ITERATIONS: usize = 8;

pub(super) struct Layout {
    /// One slot for each node of the graph, in order, followed by the lanes.
    pub slots: Vec<Slot>,
    pub routes: Vec<Route>,
    /// The top and bottom of each row.
    pub row_extents: Vec<(f64, f64)>,
    pub width: f64,
    pub height: f64,
}

/// The place of a block or a lane in its row.
#[derive(Default)]
pub(super) struct Slot {
    pub row: usize,
    pub centre: f64,
    pub width: f64,
    pub height: f64,
    /// The linked slots in the row above, each with the link's position along that slot's width, from 0 to 1.
    above: Vec<(usize, f64)>,
    below: Vec<usize>,
    /// For the top lane of a back edge, the block to place it beside.
    beside: Option<usize>,
}

pub(super) struct Route {
    pub from: usize,
    /// The index of this edge among those of `from`.
    pub edge: usize,
    pub to: usize,
    /// The position at which the edge leaves the bottom of `from`, from 0 to 1.
    pub port: f64,
    /// The lanes, in the order travelled.
    pub lanes: Vec<usize>,
}

impl Route {
    pub(super) fn is_back_edge(&self) -> bool {
        self.to <= self.from
    }
}

impl Layout {
    /// Lays out `graph`, given the width and height of each node. It is wider than `room` only if one of its rows is.
    pub(super) fn new(graph: &Graph, sizes: impl Iterator<Item = (f64, f64)>, room: f64) -> Layout {
        let slots = sizes.map(|(width, height)| Slot { width, height, ..Slot::default() }).collect();
        let mut layout = Layout { slots, routes: Vec::new(), row_extents: Vec::new(), width: 0.0, height: 0.0 };
        layout.assign_rows(graph);
        layout.add_routes(graph);
        let rows = layout.order_rows();
        layout.assign_x(&rows, room);
        layout.assign_y(&rows);
        layout
    }

    /// Puts each block below its forward predecessors. One pass suffices, as the nodes are in reverse postorder.
    fn assign_rows(&mut self, graph: &Graph) {
        for (from, node) in graph.nodes.iter().enumerate() {
            for &(to, _) in node.edges.iter().filter(|&&(to, _)| to > from) {
                self.slots[to].row = self.slots[to].row.max(self.slots[from].row + 1);
            }
        }
    }

    fn add_routes(&mut self, graph: &Graph) {
        for (from, node) in graph.nodes.iter().enumerate() {
            let mut edges: Vec<_> = node.edges.iter().map(|&(to, _)| to).enumerate().collect();
            edges.sort_by_key(|&(_, to)| to > from);
            for (position, (edge, to)) in edges.into_iter().enumerate() {
                let port = (position + 1) as f64 / (node.edges.len() + 1) as f64;
                let from_row = self.slots[from].row;
                let to_row = self.slots[to].row;
                let lanes = if to > from {
                    let lanes = self.add_lanes(from_row + 1..to_row);
                    self.link(&[&[from], &lanes[..], &[to]].concat(), port);
                    lanes
                } else {
                    // In an irreducible graph, a back edge may lead to a lower row.
                    let mut lanes = self.add_lanes(to_row.min(from_row)..to_row.max(from_row) + 1);
                    self.link(&lanes, 0.5);
                    self.slots[lanes[0]].beside = Some(if to_row <= from_row { to } else { from });
                    lanes.reverse();
                    lanes
                };
                self.routes.push(Route { from, edge, to, port, lanes });
            }
        }
    }

    fn add_lanes(&mut self, rows: std::ops::Range<usize>) -> Vec<usize> {
        let first = self.slots.len();
        self.slots.extend(rows.map(|row| Slot { row, ..Slot::default() }));
        (first..self.slots.len()).collect()
    }

    /// Links slots of consecutive rows.
    fn link(&mut self, chain: &[usize], port: f64) {
        for &[upper, lower] in chain.array_windows() {
            self.slots[lower].above.push((upper, port));
            self.slots[upper].below.push(lower);
        }
    }

    /// Sorts each row by the mean position of its links above (the barycentre), which avoids most crossings.
    fn order_rows(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.slots.iter().map(|slot| slot.row + 1).max().unwrap_or(0)];
        for (index, slot) in self.slots.iter().enumerate() {
            rows[slot.row].push(index);
        }
        let mut positions = vec![0.0; self.slots.len()];
        for row in &mut rows {
            let key = |index: usize| {
                let beside = self.slots[index].beside;
                let above = &self.slots[beside.unwrap_or(index)].above;
                (mean(above.iter().map(|&(upper, port)| positions[upper] + port)).unwrap_or(0.0), beside.is_none())
            };
            row.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).expect("positions are finite"));
            for (position, &index) in row.iter().enumerate() {
                positions[index] = position as f64;
            }
        }
        rows
    }

    fn assign_x(&mut self, rows: &[Vec<usize>], room: f64) {
        let packed =
            |row: &Vec<usize>| row.iter().map(|&index| self.slots[index].width + COLUMN_GAP).sum::<f64>() - COLUMN_GAP;
        let room = rows.iter().map(packed).fold(room - 2.0 * MARGIN, f64::max);
        for _ in 0..STRAIGHTENING_ITERATIONS {
            for row in rows.iter().chain(rows.iter().rev()) {
                self.straighten(row);
                self.confine(row, room);
            }
        }
        let left = self.slots.iter().map(|slot| slot.centre - slot.width / 2.0).fold(f64::INFINITY, f64::min);
        for slot in &mut self.slots {
            slot.centre += MARGIN - left;
            self.width = self.width.max(slot.centre + slot.width / 2.0 + MARGIN);
        }
    }

    /// Moves a row's slots towards their neighbours above and below, keeping their order and minimum spacing.
    fn straighten(&mut self, row: &[usize]) {
        let preferred_centre = |slot: &Slot| {
            let linked = slot.above.iter().map(|&(upper, _)| upper).chain(slot.below.iter().copied());
            mean(linked.chain(slot.beside).map(|index| self.slots[index].centre)).unwrap_or(slot.centre)
        };
        let distance = |at: usize| (self.slots[row[at - 1]].width + self.slots[row[at]].width) / 2.0 + COLUMN_GAP;
        let mut pushed_right: Vec<_> = row.iter().map(|&index| preferred_centre(&self.slots[index])).collect();
        let mut pushed_left = pushed_right.clone();
        for at in 1..row.len() {
            pushed_right[at] = pushed_right[at].max(pushed_right[at - 1] + distance(at));
        }
        for at in (1..row.len()).rev() {
            pushed_left[at - 1] = pushed_left[at - 1].min(pushed_left[at] - distance(at));
        }
        // Both placements respect the spacing, so their average does too.
        for (at, &index) in row.iter().enumerate() {
            self.slots[index].centre = pushed_left[at].midpoint(pushed_right[at]);
        }
    }

    /// Pushes a row's slots into a band of this width around zero. Straight edges alone would let the rows drift apart.
    fn confine(&mut self, row: &[usize], room: f64) {
        let mut left = -room / 2.0;
        for &index in row {
            let slot = &mut self.slots[index];
            slot.centre = slot.centre.max(left + slot.width / 2.0);
            left = slot.centre + slot.width / 2.0 + COLUMN_GAP;
        }
        let mut right = room / 2.0;
        for &index in row.iter().rev() {
            let slot = &mut self.slots[index];
            slot.centre = slot.centre.min(right - slot.width / 2.0);
            right = slot.centre - slot.width / 2.0 - COLUMN_GAP;
        }
    }

    fn assign_y(&mut self, rows: &[Vec<usize>]) {
        // Leave room for a back edge that turns above the first row or below the last.
        let mut top = ROW_GAP / 2.0;
        for row in rows {
            let bottom = top + row.iter().map(|&index| self.slots[index].height).fold(0.0, f64::max);
            self.row_extents.push((top, bottom));
            top = bottom + ROW_GAP;
        }
        self.height = top - ROW_GAP / 2.0;
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Node;

    #[test]
    fn nothing_overlaps_in_a_nest_of_loops() {
        let successors: [&[usize]; 7] = [&[1], &[2, 6], &[3, 5], &[3, 4], &[2, 6], &[1], &[]];
        let node = |to: &[usize]| Node {
            name: String::new(),
            lines: Vec::new(),
            edges: to.iter().map(|&to| (to, String::new())).collect(),
        };
        let graph = Graph { title: String::new(), nodes: successors.map(node).into() };
        let layout = Layout::new(&graph, (1..=7).map(|n| (40.0 * n as f64, 30.0)), 700.0);
        assert!(layout.width <= 700.0);

        for (index, a) in layout.slots.iter().enumerate() {
            assert!(a.centre - a.width / 2.0 >= 0.0 && a.centre + a.width / 2.0 <= layout.width);
            for b in layout.slots[..index].iter().filter(|b| b.row == a.row) {
                assert!((a.centre - b.centre).abs() > (a.width + b.width) / 2.0);
            }
        }
        assert_eq!(layout.routes.iter().filter(|route| route.is_back_edge()).count(), 3);
        for route in layout.routes.iter().filter(|route| !route.is_back_edge()) {
            assert_eq!(layout.slots[route.from].row + route.lanes.len() + 1, layout.slots[route.to].row);
        }
    }
}
