"""Checks that jitpad and NumPy can read each other's array files."""

import subprocess
from pathlib import Path

import numpy as np

BLOCK = np.arange(24).reshape(2, 3, 4)
ARRAYS = {
    "flags": BLOCK[0] % 3 == 0,
    "scalar": np.array(-7, np.int8),
    "nothing": np.zeros((0, 3), np.float32),
    "fortran": np.asfortranarray(BLOCK.astype(np.uint16)),
    "swapped": (BLOCK[1] * (1 - 2j)).astype(">c16"),
    "odd": np.array([np.nan, -0.0, np.inf]),
}


def test_numpy_reads_back_what_jitpad_loaded_and_saved(jitpad: Path, tmp_path: Path) -> None:
    np.savez_compressed(tmp_path / "given.npz", **ARRAYS)
    lines = ["import numpy as np", "given = np.load('given.npz')"]
    lines += [f"{name} = given['{name}']\nnp.save('{name}', {name})" for name in ARRAYS]
    lines += [f"np.{how}('{how}', {', '.join(f'{it}={it}' for it in ARRAYS)})" for how in ("savez", "savez_compressed")]
    subprocess.run([jitpad, "-c", "\n".join(lines)], cwd=tmp_path, check=True)
    with np.load(tmp_path / "savez.npz") as plain, np.load(tmp_path / "savez_compressed.npz") as compressed:
        for name, given in ARRAYS.items():
            for saved in (np.load(tmp_path / f"{name}.npy"), plain[name], compressed[name]):
                assert (saved.dtype.name, saved.shape) == (given.dtype.name, given.shape)
                assert np.isfortran(saved) == np.isfortran(given)
                assert saved.tobytes() == given.astype(saved.dtype).tobytes()


def npy(header: str, elements: bytes = b"") -> bytes:
    return b"\x93NUMPY\1\0" + (len(header) + 1).to_bytes(2, "little") + f"{header}\n".encode() + elements


def test_a_dtype_may_be_spelt_in_any_way_that_numpy_takes(jitpad: Path, tmp_path: Path) -> None:
    names = [*np.sctypeDict, *np.typecodes["All"], ">d", "=H", "|?", "f4"]
    names = [it for it in names if it != "a" and np.dtype(it).kind in "biufc" and np.dtype(it).char not in "egG"]
    for at, name in enumerate(names):
        header = f"{{'shape': (2,),{' ' * 2000}'descr': {name!r}, 'fortran_order': False}}"
        (tmp_path / f"{at}.npy").write_bytes(npy(header, np.array([0, 3], name).tobytes()))
    program = f"import numpy as np\nfor at in range({len(names)}):\n    print(np.load(f'{{at}}.npy').dtype.name)"
    program += "\nprint(np.load(f'{at - 3}.npy'))"
    printed = subprocess.check_output([jitpad, "-c", program], cwd=tmp_path, text=True).splitlines()
    assert printed == [np.load(tmp_path / f"{at}.npy").dtype.name for at in range(len(names))] + ["[0. 3.]"]


def test_a_valid_file_that_cannot_be_read_is_told_from_an_invalid_one(jitpad: Path, tmp_path: Path) -> None:
    np.save(tmp_path / "wide.npy", np.zeros(1, [(f"column {at}", float) for at in range(200)]))
    (tmp_path / "keys.npy").write_bytes(npy("{'descr': '<f8', 'fortran_order': False, 'shape': (0,), 'shape2': ()}"))
    for name, cause in [("wide", "has a structured dtype"), ("keys", "is not a valid .npy file")]:
        command = [jitpad, "-c", f"import numpy as np\nnp.load('{name}.npy')"]
        assert cause in subprocess.run(command, cwd=tmp_path, text=True, capture_output=True).stderr
