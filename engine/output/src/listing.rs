//! A function's code, as a listing or as a control-flow graph.

/// The listing of a function at one stage of compilation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dump {
    /// The heading, such as `IR after fold`.
    pub heading: String,
    /// The function's signature, such as `dot(float64[::1], float64[::1])`.
    pub signature: String,
    /// The stage: `untyped`, `typed`, `lowered`, `clif`, `llvm`, `ptx` or `asm`.
    pub stage: String,
    pub text: String,
    /// The text before the pass. If present, the dump is shown as a diff against it.
    pub previous: Option<String>,
    /// The source line of each line of `text`. This and `previous_origins` may be empty.
    pub origins: Vec<Option<SourceLine>>,
    pub previous_origins: Vec<Option<SourceLine>>,
    /// Whether the dump follows a pass that changed nothing.
    pub is_unchanged: bool,
}

/// A line of the user's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub number: u32,
    pub text: String,
}

/// A control-flow graph. The first node is the entry, and the nodes are in reverse postorder.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The block's name, such as `block3`.
    pub name: String,
    /// The block's header, instructions and terminator.
    pub lines: Vec<String>,
    /// Each successor's index, and a label that may be empty.
    pub edges: Vec<(usize, String)>,
}

impl Node {
    /// The block's header, followed by its other lines indented.
    pub(crate) fn indented_lines(&self) -> impl Iterator<Item = String> {
        let indent = |index| if index == 0 { "" } else { "  " };
        self.lines.iter().enumerate().map(move |(index, line)| format!("{}{}", indent(index), line.trim_start()))
    }
}
