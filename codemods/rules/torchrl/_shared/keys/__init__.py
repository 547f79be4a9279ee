"""Helpers for the rules that move the keys of a tensordict."""
