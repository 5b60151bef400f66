//! Embeds every file under `prelude/`. A file, or a folder of files, is the module of that name.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=prelude");
    let mut entries = String::new();
    for module in sorted_entries(Path::new("prelude"))? {
        let name = module.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let files = if module.is_dir() { sorted_entries(&module)? } else { vec![module] };
        for file in files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "py")) {
            let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?})"#);
            entries += &format!("({:?}, include_str!({path})),\n", name.trim_end_matches(".py"));
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("prelude.rs"), format!("&[{entries}]"))
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
