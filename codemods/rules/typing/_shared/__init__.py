"""Helpers for the rules of typing."""
