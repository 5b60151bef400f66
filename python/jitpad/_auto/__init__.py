"""Takes undecorated code native when it is hot.

The `monitor` learns from the `sampler` what is hot. A hot function gets a hook in front of its body (`calls`), and a
hot loop is taken over at its header (`loops`, `tracer`). Each is a site, which keeps account of what it has gained.
"""
