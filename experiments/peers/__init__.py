"""Drivers that time this library and other implementations on the same work. See docs/peers.md."""
