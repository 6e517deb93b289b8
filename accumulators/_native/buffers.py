"""Packed buffers: values of one width, end to end."""

Buffer = bytes | bytearray | memoryview


def count(data: Buffer, width: int, expected: int | None = None) -> int:
    """How many values of `width` bytes a buffer holds."""
    found, excess = divmod(len(data), width)
    if excess or expected not in (None, found):
        wanted = "a whole number of" if expected is None else expected
        raise ValueError(f"{len(data)} bytes are not {wanted} values of {width} bytes")
    return found


def rows(data: Buffer, width: int, start: int, stop: int) -> memoryview:
    """Values `start` to `stop` of a buffer, without a copy."""
    return memoryview(data)[start * width : stop * width]


def pieces(data: Buffer, width: int) -> list[bytes]:
    """A copy of each value."""
    whole = bytes(data)
    return [whole[start : start + width] for start in range(0, len(whole), width)]
