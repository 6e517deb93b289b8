"""Accumulating primes in any group whose order is unknown. Primes are packed, and everything is public."""
