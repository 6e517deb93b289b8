"""The studies that compare accumulators. Run them with `python -m experiments.run`."""

from experiments.inputs import read_elements

__all__ = ["read_elements"]
