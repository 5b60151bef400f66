use jitpad_ir::{Block, Cfg, Dominators, Loops};

/// Builds the graph in which the successors of block `n` are `successors[n]`.
fn graph(successors: &[&[u32]]) -> Cfg {
    let block = |(index, successors): (usize, &&[u32])| match successors {
        [] => format!("block{index}:\nreturn None\n"),
        [to] => format!("block{index}:\njump block{to}\n"),
        [yes, no, ..] => format!("block{index}:\nbranch True, block{yes}, block{no}\n"),
    };
    let blocks: String = successors.iter().enumerate().map(block).collect();
    Cfg::new(&crate::parse(&format!("untyped function f {{\n{blocks}}}")))
}

fn numbers<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<u32> {
    blocks.into_iter().map(|block| block.as_u32()).collect()
}

fn block(number: u32) -> Block {
    Block::from_u32(number)
}

#[test]
fn a_loop_body_comes_before_the_exit() {
    let cfg = graph(&[&[1], &[3, 2], &[], &[1, 1], &[2]]);
    assert_eq!(numbers(cfg.order()), [0, 1, 3, 2]);
    assert_eq!(numbers(cfg.predecessors(block(1))), [0, 3, 3]);
    assert_eq!(numbers(cfg.predecessors(block(2))), [1]);
    assert!(!cfg.is_reachable(block(4)));
    assert!(cfg.is_back_edge(block(3), block(1)) && !cfg.is_back_edge(block(1), block(3)));
    assert!(cfg.is_loop_header(block(1)) && !cfg.is_loop_header(block(3)));
}

#[test]
fn neither_arm_of_a_diamond_dominates_the_join() {
    let dominators = Dominators::new(&graph(&[&[1, 2], &[3], &[3], &[4], &[]]));
    let above = |below| (0..5).filter(|&n| dominators.dominates(block(n), block(below))).collect::<Vec<_>>();
    assert_eq!([above(0), above(2), above(4)], [vec![0], vec![0, 2], vec![0, 3, 4]]);
    assert_eq!([0, 3, 4].map(|n| dominators.parent(block(n))), [None, Some(block(0)), Some(block(3))]);
}

#[test]
fn outer_loops_come_first() {
    let cfg = graph(&[&[1], &[2, 5], &[3, 4], &[2], &[1], &[5, 6], &[]]);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let found =
        loops.iter().map(|body| (body.header.as_u32(), numbers(&body.latches), body.blocks.len(), body.is_innermost));
    assert_eq!(found.collect::<Vec<_>>(), [(1, vec![4], 4, false), (2, vec![3], 2, true), (5, vec![5], 1, true)]);
}

#[test]
fn a_cycle_with_two_entries_is_no_natural_loop() {
    let cfg = graph(&[&[1, 2], &[2], &[1, 3], &[]]);
    assert_eq!(Loops::new(&cfg, &Dominators::new(&cfg)).iter().count(), 0);
}
