"""The helpers that a rewrite copies into a project.

Each is a function or class that needs only its libraries and other definitions of this folder, and no constant. They
run on Python 3.8, in files that may not postpone annotations.
"""
