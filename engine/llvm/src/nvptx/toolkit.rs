//! Finds the files of a CUDA toolkit, wherever it was installed from.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// An environment variable as a path, unless it is unset or empty.
pub(super) fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The file that the variable `chosen` names, unless that is `none`, or else the first toolkit's file at `relative`.
pub(super) fn locate(chosen: &str, relative: &str, variable: impl Fn(&str) -> Option<PathBuf>) -> Option<PathBuf> {
    if let Some(file) = variable(chosen) {
        return Some(file).filter(|file| file.as_os_str() != "none");
    }
    let toolkits = [variable("CUDA_HOME"), variable("CUDA_PATH"), Some("/usr/local/cuda".into())];
    // Jupyter starts an environment's Python by its path, without activating the environment.
    let own = env::args_os().next().and_then(|program| Some(Path::new(&program).parent()?.parent()?.to_owned()));
    let environments: Vec<PathBuf> =
        ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(&variable).chain(own).collect();
    let pythons = environments.iter().filter_map(|root| fs::read_dir(root.join("lib")).ok()).flatten().flatten();
    let wheels =
        pythons.flat_map(|python| ["cu13", "cuda_nvcc"].map(|it| python.path().join("site-packages/nvidia").join(it)));
    let mut roots = toolkits.into_iter().flatten().chain(wheels).chain(environments.iter().cloned());
    roots.find_map(|root| Some(root.join(relative)).filter(|file| file.is_file()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const OVERRIDE: &str = "JITPAD_LIBDEVICE";
    const FILE: &str = "nvvm/libdevice/libdevice.10.bc";

    #[test]
    fn the_override_comes_before_a_toolkit() {
        let toolkit = tempfile::tempdir().unwrap();
        let file = toolkit.path().join(FILE);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, []).unwrap();
        let found = [None, Some("none"), Some("other.bc")].map(|chosen| {
            locate(OVERRIDE, FILE, |name| match name {
                OVERRIDE => chosen.map(PathBuf::from),
                "CUDA_PATH" => Some(toolkit.path().into()),
                _ => None,
            })
        });
        assert_eq!(found, [Some(file), None, Some("other.bc".into())]);
    }

    #[test]
    fn an_environment_may_have_the_wheel_of_either_cuda_or_a_conda_package() {
        for folder in ["lib/python3.12/site-packages/nvidia/cuda_nvcc", "lib/python3.12/site-packages/nvidia/cu13", ""]
        {
            let environment = tempfile::tempdir().unwrap();
            let file = environment.path().join(folder).join(FILE);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, []).unwrap();
            let found =
                locate(OVERRIDE, FILE, |name| (name == "CONDA_PREFIX").then(|| environment.path().into())).unwrap();
            assert!(found == file || found.starts_with("/usr/local/cuda"), "{found:?}");
        }
    }
}
