//! The analyses on `:ir` and `:cfg`, and the graphs of the backends' code.

use insta::assert_snapshot;
use jitpad_session::{Graph, Output, Session};

use crate::{DOT, after, dumps, transcript};

const NEST: &str = "
def nest(n):
    total = 0
    for i in range(n & 1023):
        j = n & 7
        while j < i:
            j += 3
        total ^= j
    return total
nest(1)
:pipeline remove auto-parallelize";

fn graph(session: &mut Session, command: &str) -> Graph {
    let Some(Output::Graph(graph)) = session.eval(command).unwrap().pop() else { panic!("no graph") };
    graph
}

#[test]
fn each_analysis_comments_on_the_ir() {
    let cells = [
        ":ir nest --dominators --loops",
        ":ir nest --liveness --ranges",
        ":ir nest llvm --loops",
        ":ir nest untyped --ranges",
    ];
    assert_snapshot!(transcript(&mut after(&[NEST]), &cells));
}

#[test]
fn the_graph_has_the_same_comments_and_neither_changes_the_function() {
    let mut session = after(&[DOT, ":pipeline remove ranges\ndot(v, v)"]);
    for stage in ["typed", "lowered"] {
        let plain = dumps(&mut session, &format!(":ir dot {stage}")).remove(0).text;
        let arguments = format!("dot {stage} --ranges --liveness --loops --dominators");
        let annotated = dumps(&mut session, &format!(":ir {arguments}")).remove(0).text;
        let (mut comments, code): (Vec<_>, Vec<_>) = annotated.lines().partition(|line| line.starts_with("    # "));
        assert_eq!(code, Vec::from_iter(plain.lines()));
        assert!(comments.iter().any(|line| line.contains("is always") && line.contains("False")), "{annotated}");
        let nodes = graph(&mut session, &format!(":cfg {arguments}")).nodes;
        let mut drawn: Vec<_> =
            nodes.iter().flat_map(|node| &node.lines).filter(|line| line.starts_with("    # ")).collect();
        comments.sort_unstable();
        drawn.sort_unstable();
        assert_eq!(drawn, comments);
    }
}

#[test]
fn a_loop_that_threads_share_is_shown_after_its_function() {
    let mut session = after(&[NEST, ":pipeline reset"]);
    let signatures: Vec<_> = dumps(&mut session, ":ir nest lowered").into_iter().map(|dump| dump.signature).collect();
    assert_eq!(signatures, ["nest(int)", "nest(int), loop at line 4"]);
    assert_eq!(graph(&mut session, ":cfg nest llvm").title, "nest(int), loop at line 4, llvm");
}

#[test]
fn the_backends_graphs_have_every_block_and_the_loops_back_edges() {
    let mut session = after(&[NEST]);
    for (stage, branch) in [("clif", "brif "), ("llvm", "br i1 ")] {
        let text = dumps(&mut session, &format!(":ir nest {stage}")).remove(0).text;
        let nodes = graph(&mut session, &format!(":cfg nest {stage}")).nodes;
        let forks =
            nodes.iter().filter(|node| matches!(&node.edges[..], [yes, no] if yes.1 == "true" && no.1 == "false"));
        assert_eq!(forks.count(), text.matches(branch).count(), "{stage}");
        let closes_loop = |(index, node): (usize, &jitpad_session::Node)| node.edges.iter().any(|&(to, _)| to <= index);
        assert!(nodes.iter().enumerate().any(closes_loop), "{stage}");
    }
}
