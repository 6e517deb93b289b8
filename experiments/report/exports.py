"""A study's files: figures as PNG and PDF, tables as CSV and LaTeX."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from experiments import text
from experiments.storage import write_text
from experiments.studies.base import Chart, Table, Unit

_WRITERS: dict[Unit, Callable[[float], str]] = {
    "seconds": text.duration,
    "bytes": text.byte_size,
    "ratio": text.ratio,
    "count": text.number,
}
_CSV_SUFFIXES = {"seconds": " (s)", "bytes": " (bytes)"}
_WRAP_ABOVE = 32  # A LaTeX column with a longer cell is set as a paragraph.


def as_text(table: Table) -> pd.DataFrame:
    """The table as it is read: every cell a string, and numbers with their units."""

    def write(column: pd.Series) -> pd.Series:
        if unit := table.units.get(str(column.name)):
            return column.astype(float).map(_WRITERS[unit])
        return column.astype(object).fillna("").map(str)

    return pd.DataFrame({name: write(column) for name, column in table.frame.items()})


def save_chart(chart: Chart, folder: Path) -> bytes:
    """Returns the PNG, for the page."""
    png = folder / f"{chart.name}.png"
    chart.figure.savefig(png)
    chart.figure.set_layout_engine("none")  # Laying out is the slow part, and once is enough.
    chart.figure.savefig(png.with_suffix(".pdf"))
    return png.read_bytes()


def save_table(table: Table, folder: Path) -> None:
    header = [
        text.to_cell(name + _CSV_SUFFIXES.get(table.units.get(name, ""), "")) for name in table.frame.columns
    ]
    csv = table.frame.map(text.to_cell).set_axis(header, axis="columns").to_csv(index=False)
    write_text(folder / f"{table.name}.csv", csv)
    write_text(folder / f"{table.name}.tex", _latex(table))


def _latex(table: Table) -> str:
    cells = as_text(table)
    wide = [name for name in cells.columns if any(len(cell) > _WRAP_ABOVE for cell in cells[name])]
    paragraph = rf"p{{{min(0.4, 0.7 / max(len(wide), 1)):.2f}\linewidth}}"
    columns = "".join(
        "r" if name in table.units else paragraph if name in wide else "l" for name in cells.columns
    )
    header, *body = (" & ".join(map(text.latex, row)) + r" \\" for row in [cells.columns, *cells.to_numpy()])
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{text.latex(table.title)}. {text.latex(table.caption)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
