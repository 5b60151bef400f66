# An empty package. Its submodules are in separate files.
