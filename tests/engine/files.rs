//! NumPy's data files, in a scratch folder.

use std::fs;

use tempfile::TempDir;

/// Writes `files` to the folder, runs the cells and returns their output. In a cell, `at(name)` is a path in the
/// folder.
fn run_among(folder: &TempDir, files: &[(&str, &[u8])], cells: &[&str]) -> String {
    for (name, bytes) in files.iter() {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let prefix = format!("{}/", folder.path().display());
    let mut session = crate::after(&["import numpy as np", &format!("at = lambda name: {prefix:?} + name")]);
    crate::transcript(&mut session, cells).replace(&prefix, "")
}

fn run(files: &[(&str, &[u8])], cells: &[&str]) -> String {
    run_among(&tempfile::tempdir().unwrap(), files, cells)
}

#[track_caller]
fn assert_mentions(shown: &str, wanted: &[&str]) {
    for part in wanted.iter() {
        assert!(shown.contains(part), "{part:?} is not in:\n{shown}");
    }
}

fn npy(descr: &str, fortran_order: &str, shape: &str, elements: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes(), elements].concat()
}

#[test]
fn save_writes_what_numpy_does() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run_among(&folder, &[], &["np.save(at('a'), np.arange(4, dtype=np.int16).reshape(2, 2).T)"]), "");
    assert_eq!(fs::read(folder.path().join("a.npy")).unwrap(), npy("<i2", "True", "(2, 2)", &[0, 0, 1, 0, 2, 0, 3, 0]));
}

#[test]
fn load_reads_other_byte_orders_and_archives() {
    let swapped = npy(">u2", "True", "(2L, 3L)", &[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 1, 0]);
    let cells = [
        "a = np.load(at('a.npy'))\nnp.savez_compressed(at('b'), a[0] / 2, flag=True)",
        "z = np.load(at('b.npz'))\nhalves = z['arr_0']\nprint(a.tolist(), a.dtype, a.strides, z.files, halves)",
    ];
    assert_eq!(
        run(&[("a.npy", &swapped)], &cells),
        "[[1, 3, 5], [2, 4, 256]] uint16 (2, 4) ['flag', 'arr_0'] [0.5 1.5 2.5]\n"
    );
}

#[test]
fn load_reads_each_version_of_the_format() {
    let header = b"{'shape': (), 'fortran_order': False, 'descr': '|i1'}   \n";
    let version = |major| [&b"\x93NUMPY"[..], &[major, 0, header.len() as u8, 0, 0, 0], header, &[7]].concat();
    let files: [(&str, &[u8]); 3] = [("2", &version(2)), ("3", &version(3)), ("4", &version(4))];
    let shown = run(&files, &["for name in '234':\n    print(repr(np.load(at(name))))"]);
    assert_mentions(&shown, &["array(7, dtype=int8)\narray(7, dtype=int8)\n", "its version is unknown"]);
}

#[test]
fn text_is_read_in_the_encoding_that_is_named() {
    let cells = [
        "print(np.loadtxt(at('a'), delimiter='§', encoding='latin-1'), np.loadtxt(at('b'), encoding='utf-16-be'))",
        "np.loadtxt(at('a'), encoding='ebcdic')",
    ];
    let shown = run(&[("a", b"1\xa72"), ("b", b"\x003\0 \x004")], &cells);
    assert_mentions(&shown, &["[1. 2.] [3. 4.]", "the encoding 'ebcdic' is not supported"]);
}

#[test]
fn a_damaged_file_is_refused_before_its_elements_are_allocated() {
    let files: [(&str, &[u8]); 4] = [
        ("short", &npy("<f8", "False", "(1000000000000,)", &[0; 8])),
        ("huge", &npy("<f8", "False", "(4611686018427387904, 4)", &[])),
        ("objects", &npy("|O", "False", "(1,)", &[])),
        ("archive", b"PK\x03\x04"),
    ];
    let cells = ["short", "huge", "archive", "absent", "objects"].map(|name| format!("np.load(at('{name}'))"));
    let shown = run(&files, &cells.each_ref().map(String::as_str));
    let causes = ["truncated, with 8 of", "too large", "not a valid .npz", "No such file", "the dtype '|O'"];
    assert_mentions(&shown, &causes);
}

#[test]
fn a_failed_save_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let shown = run_among(&folder, &[("a.txt", b"old")], &["np.savetxt(at('a.txt'), [1.0, np.nan], fmt='%d')"]);
    assert_mentions(&shown, &["ValueError"]);
    assert_eq!(fs::read(folder.path().join("a.txt")).unwrap(), b"old");
}

#[test]
fn text_survives_untidiness_and_a_round_trip() {
    let untidy = b"\xef\xbb\xbf 1, 2.5 \r\n\r\n3,-4e1 # a remark\r\n  \r\n";
    let cells = [
        "a = np.loadtxt(at('a'), delimiter=',')\nnp.savetxt(at('b'), a, fmt='%.1f', header='x y')",
        "x, y = np.loadtxt(at('b'), unpack=True, ndmin=2)\nprint(x, y)",
    ];
    assert_eq!(run(&[("a", untidy)], &cells), "[1. 3.] [  2.5 -40. ]\n");
}

#[test]
fn an_error_in_text_names_the_line_and_the_argument_that_fixes_it() {
    let comma = r#"converters=lambda s: float(s.replace(",", "."))"#;
    let cases: [(&[u8], &str, &str); 3] = [
        (b"Results\n\nx y\n1.5 2\n", "line 1: 'Results' is a title", "skiprows=3"),
        (b"\n1.5;2\n", "line 2: the numbers in '1.5;2' are separated by ';'", "delimiter=';'"),
        (b"1,5 2\n", "line 1: the numbers in '1,5 2' have a decimal comma", comma),
    ];
    for (text, cause, fix) in cases {
        let shown = run(&[("a", text)], &["np.loadtxt(at('a'))", &format!("print(np.loadtxt(at('a'), {fix}))")]);
        assert_mentions(&shown, &[cause, fix, "[1.5 2. ]"]);
    }
}
