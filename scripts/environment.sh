# Sourced from the repository's root. Makes the Python environment for tests and linters, and activates it.

# A copy of the requirements in .venv marks a finished installation, so skip installing if it is current.
if ! cmp -s tests/requirements.txt .venv/installed.txt; then
    python=${PYTHON:-python3}
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "The tests need Python 3.11 or later. Set PYTHON to one." >&2
        exit 1
    fi
    [ -f .venv/pyvenv.cfg ] || "$python" -m venv --clear .venv
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --require-virtualenv -r tests/requirements.txt
    cp tests/requirements.txt .venv/installed.txt
fi

# jitpad finds libdevice through VIRTUAL_ENV.
export VIRTUAL_ENV=$PWD/.venv
export PATH=$VIRTUAL_ENV/bin:$PATH

# Builds the Python package and installs it in the environment. Arguments go to pip.
install_package() {
    python -m pip install --quiet --disable-pip-version-check --force-reinstall --no-deps --no-build-isolation "$@" .
}
