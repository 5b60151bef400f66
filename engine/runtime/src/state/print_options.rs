//! The settings of `np.set_printoptions`.

#[derive(Clone)]
pub(crate) struct PrintOptions {
    pub precision: usize,
    pub threshold: usize,
    pub edge_items: usize,
    pub line_width: usize,
    pub suppress: bool,
}

impl Default for PrintOptions {
    fn default() -> PrintOptions {
        PrintOptions { precision: 8, threshold: 1000, edge_items: 3, line_width: 75, suppress: false }
    }
}
