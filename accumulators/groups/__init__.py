"""Arithmetic, with no protocol."""
