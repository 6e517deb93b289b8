"""Tremel 2013: RSA against bilinear accumulators, by set size and by thread count."""

from experiments.studies.set_operations.charts import figures
from experiments.studies.set_operations.measuring import measure
from experiments.studies.set_operations.tabulation import tables
from experiments.studies.set_operations.verdicts import claims, findings

__all__ = ["INTRODUCTION", "TITLE", "claims", "figures", "findings", "measure", "tables"]

TITLE = "RSA against bilinear, as sets grow"
INTRODUCTION = """\
In 2013 Edward Tremel timed two kinds of accumulator, one built on RSA and one on elliptic-curve pairings \
(“bilinear”), and advised using the bilinear one wherever the set's size has a known bound. His paper is \
“Real-World Performance of Cryptographic Accumulators”. This study repeats his seven operations on random \
256-bit elements, and tests each of his conclusions against the new numbers.

Both the hardware and the algorithms have changed since then, so the ratios between the schemes say more \
than the times do. The largest change is in making every witness without the secret: he computed each \
from scratch, where this library shares the work in a tree. Both ways are timed here.

His sets never changed, and he left dynamic accumulators as future work. This study adds them: what it costs \
to add and remove a batch of elements, to keep a witness up to date, and to show that an element is absent."""
