"""What runs inside the script's processes. It is copied, under another name, to where any Python can import it.

So it must run on Python 3.7, and import nothing but itself and modules that are built in. It finds the libraries in
`sys.modules`. It watches calls with `sys.settrace` and wraps none: a wrapper would show in signatures and pickles, and
would hide the caller from the shims.
"""

OLD_STREAM = "old random stream"
"""Marks a run in which a seed gave the draws of gym up to 0.21."""
