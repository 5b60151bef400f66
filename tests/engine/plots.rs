//! `matplotlib.pyplot`. The tests read the pixels of small figures, and the limits that matplotlib would choose.

use insta::assert_snapshot;
use jitpad_session::{Output, Session, live_objects};
use tiny_skia::Pixmap;

use crate::{after, transcript};

fn session() -> Session {
    after(&["import numpy as np\nimport matplotlib.pyplot as plt"])
}

fn pictures(session: &mut Session, cell: &str) -> Vec<Pixmap> {
    let decoded = |output| match output {
        Output::Picture(picture) => Pixmap::decode_png(&picture.png).unwrap(),
        other => panic!("the cell showed {other}"),
    };
    session.eval(cell).unwrap_or_else(|error| panic!("{error}")).into_iter().map(decoded).collect()
}

/// Reduces a picture to a grid of letters. Each letter is the first of red, green, blue and black that occurs in its
/// cell.
fn sketch(picture: &Pixmap, (columns, rows): (u32, u32)) -> Vec<String> {
    let colors = [('r', [255, 0, 0]), ('g', [0, 128, 0]), ('b', [0, 0, 255]), ('k', [0, 0, 0])];
    let width = picture.width() / columns;
    let height = picture.height() / rows;
    let letter = |column, row| {
        let pixels =
            (0..width * height).map(|at| picture.pixel(column * width + at % width, row * height + at / width));
        let channels: Vec<_> = pixels.flatten().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
        colors.iter().find(|(_, color)| channels.contains(color)).map_or('.', |&(letter, _)| letter)
    };
    (0..rows).map(|row| (0..columns).map(|column| letter(column, row)).collect()).collect()
}

#[test]
fn data_are_drawn_where_they_belong() {
    let mut session = session();
    let cases = [
        ("plt.plot([0.5, 0.5, 2.5], [2.5, 0.5, 0.5], 'r', lw=3)", ["r..", "r..", "rrr"]),
        ("plt.plot([0.5, 1.5, 2.5], [1.5, np.nan, 1.5], 'go-')", ["...", "g.g", "..."]),
        // Moving the far end to the edge would draw a diagonal.
        ("plt.plot([0.5, 1e30], [0.5, 1e28], 'b', lw=3)", ["...", "...", "bbb"]),
        (
            "y = np.full(100_000, 0.5)\ny[50_000] = 2.5\nplt.plot(np.linspace(0, 3, y.size), y, 'r', lw=3)",
            [".r.", ".r.", "rrr"],
        ),
        ("plt.scatter((0.5, 2.5), (0.5, 2.5), c=['r', 'blue'])", ["..b", "...", "r.."]),
        ("plt.scatter([0.5, 2.5], [1.5, 1.5], c=[7, 9], cmap='bwr')", ["...", "b.r", "..."]),
        ("plt.bar([0.5, 2.5], [2.5, 0.5], 0.4, color=['r', 'g'])", ["r..", "r..", "r.g"]),
        ("plt.barh(1.5, 1, 0.4, left=1.5, color='k')", ["...", ".kk", "..."]),
        ("plt.hist([0.5, 0.5, 1.5], [0.3, 0.7, 1.3, 1.7], weights=[1, 1.5, 0.5], color='b')", ["b..", "b..", "bb."]),
        ("plt.fill_between([1.3, 2.7], 1.3, [1.7, 1.7], color='g')", ["...", ".gg", "..."]),
        ("plt.axvline(2.5, color='r', lw=3)\nplt.axhline(2.5, c='b', lw=3)", ["bbr", "..r", "..r"]),
        ("plt.text(0.5, 2.5, '█', ha='center', va='center')", ["k..", "...", "..."]),
        (
            "plt.imshow([[0, 1, np.nan], [1, 1, 1], [2, 1, 2]], 'bwr', extent=(1.1, 2.9, 1.1, 2.9))",
            [".b.", ".rr", "..."],
        ),
    ];
    for (code, wanted) in cases {
        let cell = format!(
            "plt.figure(figsize=(2, 2))\n{code}\nplt.axis([-0.1, 3.1, -0.1, 3.1])\nplt.axis('off')\nplt.show()"
        );
        assert_eq!(sketch(&pictures(&mut session, &cell)[0], (3, 3)), wanted, "{code}");
    }
}

#[test]
fn each_axes_of_a_grid_has_its_place() {
    let cell = "
fig, axs = plt.subplots(2, 3, figsize=(3, 2))
for ax, color in zip(axs.flat, ['r', 'g', 'b', 'w', 'w', 'w']):
    ax.plot([0], 'o', color=color)
    ax.axis('off')
axs[1, -1].plot([0], 'ko')
plt.subplot(2, 3, 4)
plt.plot([0], 'go')
fig";
    assert_eq!(sketch(&pictures(&mut session(), cell)[0], (3, 2)), ["rgb", "g.k"]);
}

#[test]
fn a_legend_goes_where_the_data_are_not() {
    let cell = "plt.plot([0, 1], [0, 1], 'b', lw=3)\nplt.plot([], 'r', lw=3, label='a')\nplt.legend()\nplt.show()";
    assert!(sketch(&pictures(&mut session(), cell)[0], (2, 2))[0].starts_with('r'));
}

#[test]
fn limits_are_those_that_matplotlib_chooses() {
    let mut session = session();
    session
        .eval("def limits():\n    print(*[f'{end:.4g}' for end in plt.xlim() + plt.ylim()])\n    plt.close()")
        .unwrap();
    let cases = [
        ("plt.plot([1, 4, 9])", "-0.1 2.1 0.6 9.4"),
        ("plt.plot(np.arange(6).reshape(3, 2))", "-0.1 2.1 -0.25 5.25"),
        ("plt.bar(['a', 'b', 'a'], [1, 2, 3])", "-0.49 1.49 0 3.15"),
        ("plt.hist([1, 2, 2, 5], 2)", "0.8 5.2 0 3.15"),
        ("plt.imshow(np.zeros((2, 3)))", "-0.5 2.5 1.5 -0.5"),
        ("plt.semilogy([1, 100])", "-0.05 1.05 0.7943 125.9"),
        ("plt.loglog([1, 100], [1, 100])", "0.7943 125.9 0.7943 125.9"),
        ("plt.semilogx([1, 100], [0, 1])", "0.7943 125.9 -0.05 1.05"),
        ("ax = plt.gcf().add_subplot()\nax.set_xlim(1, 2)\nax.set_ylim(ax.get_xlim())\nax.invert_yaxis()", "1 2 2 1"),
        (
            "ax = plt.gca()\nax.plot([1, 100], [1, 100])\nax.set_xscale('log')\nax.set_xlim(ax.get_ylim()[1], 999)\nax.set_yscale('log')",
            "105 999 0.7943 125.9",
        ),
        ("plt.plot([5, 9])\nplt.clf()\nplt.plot([1, 2])", "-0.05 1.05 0.95 2.05"),
        ("plt.plot([1, 2])\nplt.ylim(top=9)\nplt.gca().invert_xaxis()", "1.05 -0.05 0.95 9"),
        ("_, (a, b) = plt.subplots(2, sharex=True)\na.plot([0, 10], [0, 0])\nb.plot([1, 2])", "-0.5 10.5 0.95 2.05"),
    ];
    for (code, wanted) in cases {
        assert_eq!(transcript(&mut session, &[&format!("{code}\nlimits()")]).trim_end(), wanted, "{code}");
    }
}

#[test]
fn each_decoration_shows() {
    let mut session = session();
    let mut draw = |code: &str| {
        let cell =
            format!("fig, ax = plt.subplots(figsize=(3, 2))\nax.plot([0, 3])\n{code}\nplt.tight_layout()\nplt.show()");
        pictures(&mut session, &cell).remove(0)
    };
    let plain = draw("");
    for (by_function, by_method) in [
        ("plt.xlabel('x')", "ax.set_xlabel('x')"),
        ("plt.ylabel('y')", "ax.set_ylabel('y')"),
        ("plt.suptitle('all')", "ax.get_figure().suptitle('all')"),
        ("plt.xticks([0, 1], ['a', 'b'])", "ax.set_xticks([0, 1])\nax.set_xticklabels(['a', 'b'])"),
        ("plt.yticks([0, 1], ['a', 'b'])", "ax.set_yticks([0, 1])\nax.set_yticklabels(['a', 'b'])"),
        ("plt.gca().set_aspect('equal')", "ax.set_aspect('equal')"),
    ] {
        let decorated = draw(by_function);
        assert!(decorated != plain && decorated == draw(by_method), "{by_function}");
    }
}

#[test]
fn a_figure_lives_while_it_is_open_or_a_variable_leads_to_it() {
    let allocated = live_objects();
    let mut session = session();
    assert!(pictures(&mut session, "ax = plt.subplots(figsize=(1, 2))[1]\nax.plot([1])").is_empty());
    session.show_figures_after_cells();
    let sizes = |all: Vec<Pixmap>| all.iter().map(|picture| (picture.width(), picture.height())).collect::<Vec<_>>();
    assert_eq!(
        sizes(pictures(&mut session, "plt.figure(figsize=(2, 1), dpi=50)\nplt.plot([1])")),
        [(100, 200), (100, 50)]
    );
    assert_eq!(sizes(pictures(&mut session, "plt.plot([1])\nplt.close()")), []);
    assert_eq!(sizes(pictures(&mut session, "ax.set_title('again')\nax.figure")), [(100, 200)]);
    drop(session);
    assert_eq!(live_objects(), allocated);
}

#[test]
fn savefig_writes_a_png() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session();
    session.eval(&format!("plt.plot([1, 2])\nplt.savefig('{}/plot', dpi=50)", folder.path().display())).unwrap();
    let saved = Pixmap::load_png(folder.path().join("plot.png")).unwrap();
    assert_eq!((saved.width(), saved.height()), (320, 240));
}

#[test]
fn extreme_data_draw_without_an_error() {
    let cell = "
for values in ([1.7e308, -1.7e308], [5e-324, 0.0], [1.0, 1 + 2e-16], [np.inf, np.nan], [-1.0, 0.0], []):
    for scale in ('linear', 'log'):
        fig, ax = plt.subplots(figsize=(0.6, 0.6))
        ax.plot(values, values, 'o--', label='')
        ax.bar(values, values)
        ax.fill_between(values, values)
        ax.set(xscale=scale, yscale=scale, aspect='equal')
        ax.legend(['a'])
plt.show()";
    assert_eq!(pictures(&mut session(), cell).len(), 12);
}

#[test]
fn what_cannot_be_drawn_is_named() {
    let cells = [
        "plt.plot([1, 2], [1, 2, 3])",
        "plt.plot([1], zorder=2)",
        "plt.plot([1], color='reddish')",
        "plt.plot([1], 'r?')",
        "plt.plot([1j])",
        "plt.scatter([1, 2], [1])",
        "plt.imshow([1, 2])",
        "plt.imshow([[1]], cmap='ocean')",
        "plt.colorbar()",
        "plt.figure(figsize=(1000, 1))",
        "plt.subplot(1, 2, 3)",
        "plt.savefig('plot.pdf')",
        "plt.savefig('/no such folder/plot.png')",
        "plt.contour([[1]])",
        "plt.gca().twinx()",
        "import matplotlib.animation",
    ];
    let mut session = session();
    let mut refusal =
        |cell| session.eval(cell).map(drop).map_err(|error| format!("{}: {}\n", error.class, error.message));
    assert_snapshot!(cells.map(|cell| refusal(cell).unwrap_err()).concat());
}
