"""Finding a table's header, and the wanted column, among its first rows."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

SEARCHED_ROWS = 200
_MOST_NAMES_LISTED = 60

# In one column a title, a header and a value have the same shape, so the words have to tell them apart.
_USUAL_NAME = re.compile(
    r"(?:^|[\s_.-])(?:account|address|certificate|code|credential|digest|domain|element|e-?mail|fingerprint"
    r"|hash|holder|id|identifier|item|key|member|name|no|number|serial|token|url|user|username|uuid|value|word)$",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\W\d][\w.()/#%'-]*(?: [\w.()/#%'&-]+){0,3}")
_TITLE = re.compile(r"^#\s|^sep=|:\s|[:,;]$|\s(?:19|20)\d\d\b|(?:\s\S+){4}")


@dataclass(frozen=True)
class Row:
    first_line: int
    last_line: int
    cells: tuple[str, ...]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def reads_as_header(self) -> bool:
        return all(_reads_as_name(cell) for cell in self.filled)

    @property
    def has_usual_name(self) -> bool:
        return self.reads_as_header and any(_USUAL_NAME.search(cell) for cell in self.filled)

    def positions(self, column: str) -> list[int]:
        wanted = _fold(column)
        return [index for index, cell in enumerate(self.cells) if cell and _fold(cell) == wanted]


@dataclass(frozen=True)
class Column:
    """The cells at `index` below `last_header_line`, in a table `width` cells wide."""

    index: int
    last_header_line: int
    width: int


def first_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows among which the header is sought."""
    return list(islice((row for row in rows if any(row.cells)), SEARCHED_ROWS))


def header_with(rows: Sequence[Row], column: str) -> Row | None:
    """The header that has this column. A title or a value that happens to equal the name is not one."""
    matches = [row for row in rows if row.positions(column)]
    headers = [row for row in matches if not _is_below_a_header(row, rows)]
    best = max(headers, key=lambda row: (row.reads_as_header, len(row.filled)), default=None)
    if best is not None and len(best.filled) == 1:
        following = rows[rows.index(best) + 1 :][:1]
        if following and following[0] in matches and following[0].first_line > best.last_line + 1:
            return following[0]  # A title that repeats the column's name, set off by a blank row.
    return best


def locate(rows: Sequence[Row], column: str | None) -> Column:
    """Find the named column, or the only one. The ValueError otherwise lists the columns."""
    if not rows:
        raise ValueError("it holds no values")
    if column is None:
        if any(len(row.filled) > 1 for row in rows):
            raise ValueError(f"it has several columns; choose one with --column: {list_columns(rows)}")
        return _only_column(rows)
    header = header_with(rows, column)
    if header is None:
        raise ValueError(f"it has no column {column!r}; its columns are {list_columns(rows)}")
    index, *others = header.positions(column)
    if others:
        raise ValueError(f"columns {index + 1} and {others[0] + 1} are both named {column!r}; rename one")
    return Column(index, header.last_line, len(header.cells))


def list_columns(rows: Sequence[Row]) -> str:
    """The cells of the likeliest header, for a message."""
    widths = Counter(len(row.filled) for row in rows if len(row.filled) > 1)
    usual_width = max(widths, key=lambda width: (widths[width], width), default=1)
    wide = [row for row in rows if len(row.filled) >= usual_width]
    # A header with an unnamed index column is one cell narrower than its table.
    named = [
        row for row in rows if len(row.filled) >= usual_width - (not row.cells[0]) and row.has_usual_name
    ]
    names = (named or [row for row in wide[:3] if row.reads_as_header] or wide)[0].filled
    listed = ", ".join(repr(name[:60]) for name in names[:_MOST_NAMES_LISTED])
    return (
        listed if len(names) <= _MOST_NAMES_LISTED else f"{listed} and {len(names) - _MOST_NAMES_LISTED} more"
    )


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _reads_as_name(cell: str) -> bool:
    return _NAME.fullmatch(cell) is not None and not _reads_as_title(cell)


def _reads_as_title(cell: str) -> bool:
    return _TITLE.search(cell[:200]) is not None


def _is_below_a_header(row: Row, rows: Sequence[Row]) -> bool:
    if row.has_usual_name:
        return False
    above = rows[: rows.index(row)]
    for distance, earlier in enumerate(reversed(above), 1):
        if len(earlier.filled) < len(row.filled) or not earlier.reads_as_header:
            continue
        unbroken = row.first_line - earlier.last_line == distance
        if earlier.has_usual_name or (unbroken and len(earlier.filled) > 1):
            return True
    return False


def _only_column(rows: Sequence[Row]) -> Column:
    """The column of a table in which no row has two values."""
    cells = [row.filled[0] for row in rows]
    start = next((index for index, cell in enumerate(cells) if not _reads_as_title(cell)), 0)
    has_header = not _reads_as_first_value(cells[start:])
    if start and not (has_header and _reads_as_name(cells[start])):
        raise _ambiguous(cells[0], cells[start])
    if has_header:
        start += _count_short_titles(rows[start:])
    top = rows[start]
    index = top.cells.index(cells[start])
    for row in rows[start:]:
        if row.cells.index(row.filled[0]) != index:
            raise ValueError(
                f"row {row.first_line} has its value in another column; choose one with --column"
            )
    return Column(index, top.last_line if has_header else top.first_line - 1, len(top.cells))


def _reads_as_first_value(cells: Sequence[str]) -> bool:
    """Whether the top cell is a number, an address, or of the same pattern as the cells below it."""
    top, below = cells[0], cells[1:3]
    if "@" in top or "://" in top or (top[0].isdigit() and " " not in top) or not re.search(r"[^\W\d]", top):
        return True
    if not below or not re.search(r"\d", top):
        return False
    same_pattern = re.sub(r"\d+", "0", top) == re.sub(r"\d+", "0", below[0])
    return same_pattern or (len(top) >= 8 and all(len(cell) == len(top) for cell in below))


def _count_short_titles(rows: Sequence[Row]) -> int:
    """How many of the top rows are titles that could pass for the name of a column."""
    top = rows[0].filled[0]
    if rows[0].has_usual_name and " " not in top:
        return 0
    for index, row in enumerate(rows[1:4], 1):
        if row.has_usual_name:
            return index
        if " " not in row.filled[0]:
            break
    if re.search("[,;\t]", top):
        raise ValueError(f"its rows have different numbers of cells; choose from {top!r:.200} with --column")
    if rows[0].has_usual_name or len(rows) == 1:
        return 0
    second = rows[1].filled[0]
    if _reads_as_title(second) or (_reads_as_name(second) and not re.search(r"\d", second)):
        if " " in top or rows[1].first_line > rows[0].last_line + 1:
            raise _ambiguous(top, second)
        warnings.warn(
            f"took {top!r:.60} as the header; if it is a value, add a header above it", stacklevel=1
        )
    return 0


def _ambiguous(first: str, second: str) -> ValueError:
    return ValueError(
        f"cannot tell whether the header is {first!r:.60} or {second!r:.60}; name it with --column"
    )
