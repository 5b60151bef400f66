"""Compiles undecorated code once it is hot.

The `monitor` finds hot code with the `sampler`. A hot function gets a hook in front of its body (`calls`), and a hot
loop switches to native code at its header (`loops`, `tracer`). Each function and loop is a `Site`, which tracks how
much time native code has saved there.
"""
