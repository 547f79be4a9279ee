"""What runs inside the script's processes. It is copied, under another name, to where any Python can import it.

So it must run on Python 3.7, and import nothing but itself and modules that are built in. It finds the libraries in
`sys.modules`. The old side's first run leads: it writes tapes of its draws, steps and updates. Each later run follows:
it compares itself with the tapes as it goes, and takes the leader's numbers wherever its own agree with them.

Envs and optimizers are watched with `sys.settrace`, since a wrapper would show in signatures and hide the caller from
the shims. Only what must return another value, such as a random draw, gets a stand-in.
"""
