"""Helpers for the rules of several libraries."""
