//! The text and HTML forms of outputs.

use std::time::Duration;

use insta::assert_snapshot;
use jitpad_output::{
    Dump, Entry, Error, Frame, Graph, Node, Output, PassRun, Passes, Progress, SourceLine, Style, Table, Tone,
};

fn frame(line: u32, function: Option<&str>, source: &str, marked: &str) -> Frame {
    let start = source.find(marked).unwrap();
    Frame {
        file: "a.py".into(),
        line,
        column: source[..start].chars().count() as u32 + 1,
        function: function.map(String::from),
        source: source.into(),
        marked: start..start + marked.len(),
        repeats: 0,
        label: None,
    }
}

fn error(frames: Vec<Frame>) -> Error {
    Error { class: "IndexError".into(), message: "too far".into(), hint: None, frames }
}

fn dump(previous: Option<&str>, text: &str) -> Dump {
    let heading = "IR after fold".into();
    let signature = "f(int64)".into();
    let stage = "typed".into();
    Dump { heading, signature, stage, text: text.into(), previous: previous.map(String::from), ..Dump::default() }
}

fn table(text: &str) -> Table {
    let row = |name: &str, time: &str, share| vec![name.into(), Entry::Number(time.into()), Entry::Share(share)];
    let columns = ["pass", "time", "share"].map(String::from).into();
    Table { title: text.into(), columns, rows: vec![row(text, "5 µs", 0.25), row("dce", "15 µs", 0.75)] }
}

fn graph(text: &str) -> Graph {
    let node = |name: &str, last: &str, edges: &[(usize, &str)]| Node {
        name: name.into(),
        lines: vec![format!("{name}:"), last.into()],
        edges: edges.iter().map(|&(to, label)| (to, label.into())).collect(),
    };
    let nodes = vec![node("block0", "branch v0", &[(0, text), (1, "")]), node("block1", text, &[])];
    Graph { title: text.into(), nodes }
}

fn with_origins(dump: Dump, text: &str, numbers: &[Option<u32>]) -> Dump {
    let origin =
        |number: &Option<u32>| number.map(|number| SourceLine { file: text.into(), number, text: text.into() });
    Dump { origins: numbers.iter().map(origin).collect(), ..dump }
}

fn passes(text: &str) -> Passes {
    let run = |name: &str, diff: Option<Dump>| PassRun {
        name: name.into(),
        stage: "typed".into(),
        changed: diff.is_some(),
        sizes: (Some(3), Some(2)),
        time: Duration::from_micros(5),
        diff,
        ..PassRun::default()
    };
    let diff = with_origins(dump(Some("old"), text), text, &[Some(1)]);
    Passes { signature: text.into(), runs: vec![run("idle", None), run(text, Some(diff))] }
}

fn samples(text: &str) -> [Output; 7] {
    let notes = Entry::Lines(vec![Entry::from(text).toned(Tone::Good), Entry::from(text).toned(Tone::Warning)]);
    let listing = Table { rows: vec![vec![Entry::Source(text.into()), notes]], ..table(text) };
    let labelled = Frame { file: text.into(), label: Some(text.into()), ..frame(1, Some(text), text, text) };
    let frames = vec![frame(1, Some(text), text, text), labelled];
    [
        Output::Table(table(text)),
        Output::Dump(Dump { heading: text.into(), signature: text.into(), ..dump(None, text) }),
        Output::Dump(dump(Some(text), &format!("{text} 1"))),
        Output::Table(listing),
        Output::Passes(passes(text)),
        Output::Graph(graph(text)),
        Output::Error(Error { class: text.into(), message: text.into(), hint: Some(text.into()), frames }),
    ]
}

#[test]
fn an_error_marks_its_innermost_frame() {
    let recursive = Frame { repeats: 2, ..frame(5, Some("f"), "    return f(n)", "f(n)") };
    let frames = vec![frame(9, None, "f(3)", "f(3)"), recursive, frame(2, Some("f"), "\tx = '数' + a[n]", "a[n]")];
    assert_snapshot!(Error { hint: Some("count from 0".into()), ..error(frames) }, @"
    a.py:9: f(3)
    a.py:5 in f (3 times): return f(n)
    a.py:2 in f
        x = '数' + a[n]
                   ^^^^
    IndexError: too far
    hint: count from 0
    ");
}

#[test]
fn every_labelled_frame_is_marked() {
    let labelled = |line, source, label: &str| Frame { label: Some(label.into()), ..frame(line, None, source, "s[0]") };
    assert_snapshot!(error(vec![labelled(1, "s[0] = 1", "written"), labelled(2, "x = s[0]", "read")]), @"
    a.py:1
        s[0] = 1
        ^^^^ written
    a.py:2
        x = s[0]
            ^^^^ read
    IndexError: too far
    ");
}

#[test]
fn a_long_traceback_keeps_its_ends() {
    let report = error((1..=100).map(|line| frame(line, None, "f()", "f()")).collect()).to_string();
    assert!(report.contains("a.py:3: f()\n... 91 more frames ...\na.py:95: f()"), "{report}");
}

#[test]
fn a_mark_may_lie_outside_its_line() {
    for marked in [0..0, 3..4, 40..50] {
        let report = error(vec![Frame { marked, ..frame(1, None, "  é = 1", "é") }]).to_string();
        assert!(report.contains("    é = 1\n") && report.contains('^'), "{report}");
    }
}

#[test]
fn a_table_aligns_numbers_and_draws_shares() {
    assert_snapshot!(table("fold"), @"
    fold
     pass   time  share
    ──────────────────────────────
     fold   5 µs   25.0% ██▌
     dce   15 µs   75.0% ███████▌
    ");
}

#[test]
fn a_table_wraps_only_its_text() {
    let table = Output::Table(Table { title: String::new(), ..table(&"word ".repeat(20)) });
    let text = table.styled(Style { color: false, width: Some(40) }).to_string();
    assert!(text.lines().all(|line| line.chars().count() <= 40) && text.contains("15 µs   75.0% ███████▌"), "{text}");
}

#[test]
fn a_crowded_listing_has_its_numbers_below_the_source() {
    let row = |line: &str, source: &str, time: &str, tier: Entry| {
        vec![Entry::Number(line.into()), Entry::Source(source.into()), Entry::Number(time.into()), tier]
    };
    let rows = vec![
        row("cell:9", "for i in range(n):", "", "".into()),
        row("10", "    total += math.sin(i)", "1.50 ms", Entry::Lines(vec!["runtime".into(), "llvm".into()])),
    ];
    let columns = ["line", "source", "time", "tier"].map(String::from).into();
    let table = Output::Table(Table { title: String::new(), columns, rows });
    assert_snapshot!(table.styled(Style { color: false, width: Some(40) }), @"
        time  tier
    ──────────────────
    cell:9 for i in range(n):
        10     total += math.sin(i)
     1.50 ms  runtime
              llvm
    ");
}

#[test]
fn a_dump_with_a_previous_text_is_a_diff() {
    assert_snapshot!(dump(Some("a\nb\nc\nd\ne\n"), "a\nb\nc\nd\nf\n"), @"
    --- IR after fold: f(int64)
    @@ -2,4 +2,4 @@
     b
     c
     d
    -e
    +f
    ");
    assert_snapshot!(dump(Some("a\n"), "a\n"), @"--- IR after fold: f(int64) (unchanged)");
}

#[test]
fn a_graph_lists_its_edges() {
    assert_snapshot!(graph("again"), @"
    again
    block0:
      branch v0
      └─> block0 [again] (back edge)
      └─> block1
    block1:
      again
    ");
}

#[test]
fn color_adds_only_escapes() {
    for output in samples("v1: int64 = add v0, 'é\\'' ; note") {
        let colored = output.styled(Style { color: true, width: None }).to_string();
        assert!(colored.starts_with('\x1b'));
        let stripped: String = colored.split('\x1b').skip(1).map(|part| part.split_once('m').unwrap().1).collect();
        assert_eq!(stripped, output.to_string());
    }
}

#[test]
fn html_escapes_all_text() {
    for output in samples("<?>") {
        let html = output.to_html().unwrap();
        assert!(html.contains("&lt;?&gt;") && !html.contains("<?"), "{html}");
    }
}

#[test]
fn a_long_dump_is_folded_and_capped() {
    assert!(dump(None, "line\n").to_html().contains("<details open>"));
    let html = dump(None, &"line\n".repeat(2500)).to_html();
    assert!(html.contains("<details>") && html.contains("... 500 more lines"));
}

#[test]
fn a_source_line_stands_once_beside_its_instructions() {
    let dump = with_origins(dump(None, "a\nb\njump\nc\nd"), "x = y", &[None, Some(2), None, Some(2), Some(3)]);
    assert_eq!(dump.to_html().matches("</span>x = y").count(), 2);
    assert_snapshot!(Output::Dump(dump).styled(Style { color: false, width: Some(80) }), @"
    --- IR after fold: f(int64)
    a
    b                                           ; 2: x = y
    jump
    c
    d                                           ; 3: x = y
    ");
}

#[test]
fn a_source_line_goes_above_code_that_leaves_no_room() {
    let dump = with_origins(dump(None, &format!("\tadd\t1\n{}", "x".repeat(72))), "x = y", &[Some(2), Some(3)]);
    let shown = Output::Dump(dump).styled(Style { color: false, width: Some(80) }).to_string();
    let wanted = [format!("{:44}; 2: x = y", "    add 1"), format!("{:44}; 3: x = y", ""), "x".repeat(72)];
    assert_eq!(Vec::from_iter(shown.lines().skip(1)), wanted);
}

#[test]
fn a_graph_that_cannot_fit_the_page_scrolls_in_a_short_box() {
    let fan = |width: usize| {
        let node = |edges| Node { name: String::new(), lines: vec!["word ".repeat(12)], edges };
        let entry = node((1..=width).map(|to| (to, String::new())).collect());
        Graph { title: String::new(), nodes: [vec![entry], vec![node(Vec::new()); width]].concat() }.to_html()
    };
    assert!(!fan(3).contains("max-height") && fan(9).contains("max-height"));
}

#[test]
fn passes_that_changed_nothing_are_folded_away() {
    let html = passes("fold").to_html();
    let (shown, folded) = html.split_once("1 pass changed nothing").unwrap();
    assert!(shown.contains("fold") && !shown.contains("idle") && folded.contains("idle") && !html.contains(" open"));
}

#[test]
fn a_progress_bar_reads_like_tqdms() {
    let elapsed = Duration::from_secs(10);
    let bar = Progress {
        label: "<rows>".into(),
        done: 25,
        total: Some(100),
        unit: "it".into(),
        elapsed,
        ..Progress::default()
    };
    assert_eq!(bar.to_string(), "<rows>:  25%|██▌       | 25/100 [00:10<00:30, 2.50it/s]");
    assert!(bar.to_html().contains("&lt;rows&gt;"));
    assert_eq!(Progress { total: None, done: 2, ..bar }.to_string(), "<rows>: 2it [00:10, 5.00s/it]");
}
