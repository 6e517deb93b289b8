"""`dumps` and `loads`: one canonical, versioned and typed encoding, set out in docs/formats.md."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

from accumulators import encoding
from accumulators.accumulator import Accumulator, index_members
from accumulators.elements import Element, encode
from accumulators.errors import CapacityError, DecodeError, UnsupportedError
from accumulators.schemes import bilinear, rsa
from accumulators.schemes.base import Scheme
from accumulators.schemes.values import Packed, Value, Witnesses, compact

T = TypeVar("T")

MAGIC, VERSION = b"ACC", 1
MAX_DEPTH = 16

# A tag, once released, keeps its meaning.
_TYPES: dict[int, type] = {
    0x01: bytes,
    0x02: tuple,
    0x03: Packed,
    0x04: Witnesses,
    0x05: Accumulator,
    0x06: Scheme,
    0x10: rsa.PublicKey,
    0x11: rsa.SecretKey,
    0x12: rsa.Digest,
    0x13: rsa.Witness,
    0x14: rsa.SubsetWitness,
    0x20: bilinear.PublicKey,
    0x21: bilinear.SecretKey,
    0x22: bilinear.Digest,
    0x23: bilinear.Witness,
    0x24: bilinear.SubsetWitness,
}
_TAGS = {kind: bytes([tag]) for tag, kind in _TYPES.items()}

_TEXT = b"\2"  # Marks a stored str; bytes and integers keep the first byte of their encoding.


def dumps(x: object, *, secret: bool = False) -> bytes:
    """Encodes a key, digest, witness, mapping of witnesses or accumulator. A secret needs `secret=True`."""
    return b"".join([MAGIC, bytes([VERSION]), *_write(x, secret, MAX_DEPTH)])


@overload
def loads(data: bytes | bytearray | memoryview) -> Any: ...
@overload
def loads(data: bytes | bytearray | memoryview, expect: type[T]) -> T: ...
def loads(data: bytes | bytearray | memoryview, expect: type = object) -> Any:
    """Decodes what `dumps` wrote. Anything else, or a type other than `expect`, raises DecodeError."""
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"loads takes bytes, not {type(data).__name__}")
    reader = encoding.Reader(bytes(data))
    if not MAGIC.startswith(bytes(data[: len(MAGIC)])):
        raise DecodeError(f"the data does not come from dumps: it does not start with {MAGIC!r}")
    if (version := reader.take(len(MAGIC) + 1)[-1]) != VERSION:
        raise DecodeError(f"the data is in format {version}, and this release reads format {VERSION}")
    try:
        value = _read(reader, expect, MAX_DEPTH)
    except DecodeError:
        raise
    except (ValueError, CapacityError) as error:
        raise DecodeError(f"the data is invalid: {error}") from None
    reader.finish()
    return value


def _write(x: object, secret: bool, depth: int) -> Iterator[bytes]:
    if depth == 0:
        raise ValueError(f"values may be nested at most {MAX_DEPTH} deep")
    if isinstance(x, bytes | Value) and type(x) in _TAGS:
        yield from (_TAGS[type(x)], encoding.blob(bytes(x)))
    elif isinstance(x, Scheme):
        if x.trapdoor and not secret:
            raise ValueError(
                "this holds a secret key: pass secret=True, or dump key.public or acc.without_secret()"
            )
        yield _TAGS.get(type(x)) or _TAGS[Scheme] + encoding.blob(_class_name(type(x)))
        yield encoding.blob(x.to_bytes())
    elif isinstance(x, Accumulator):
        yield _TAGS[Accumulator]
        yield from _write(x.key, secret, depth - 1)
        yield _write_elements(list(x))
    elif isinstance(x, Mapping):
        if not isinstance(x, Witnesses) and len(index_members(x)) < len(x):
            raise ValueError("the mapping holds one element twice, as text and as bytes")
        yield from (_TAGS[Witnesses], _write_elements(list(x)))
        yield from _write(
            compact(x.in_order if isinstance(x, Witnesses) else list(x.values())), secret, depth - 1
        )
    elif isinstance(x, Packed) and x.kind in _TAGS:
        encoded = x.kind.encode_many(x.data)
        yield from (
            _TAGS[Packed],
            _TAGS[x.kind],
            encoding.count(len(x)),
            encoding.count(len(encoded)),
            encoded,
        )
    elif type(x) is tuple:
        yield from (_TAGS[tuple], encoding.count(len(x)))
        for item in x:
            yield from _write(item, secret, depth - 1)
    else:
        raise _Unwritable(
            f"dumps cannot write a {type(x).__name__}; it takes keys, digests, witnesses and accumulators, "
            "and a scheme's own values as bytes or tuples of them"
        )


class _Unwritable(UnsupportedError, TypeError):
    pass


def _read(reader: encoding.Reader, expect: type, depth: int) -> Any:
    if depth == 0:
        raise DecodeError(f"the data is nested more than {MAX_DEPTH} deep")
    kind = _read_type(reader)
    if not issubclass(kind, expect):
        raise DecodeError(f"the data holds {_title(kind)}, not the expected {_title(expect)}")
    if issubclass(kind, bytes | Value):
        return kind(reader.blob())
    if issubclass(kind, Scheme):
        return _read_key(kind, reader.blob())
    if kind is Accumulator:
        return Accumulator(_read(reader, Scheme, depth - 1), _read_elements(reader).values())
    if kind is Witnesses:
        members, witnesses = _read_elements(reader), _read(reader, Sequence, depth - 1)
        if type(compact(witnesses)) is not type(witnesses) or len(witnesses) != len(members):
            raise DecodeError("the witnesses do not match their elements in number or in form")
        return Witnesses(members, witnesses)
    if kind is Packed:
        item, n = _read_type(reader), reader.count()
        if not (issubclass(item, Value) and n):
            raise DecodeError("a packed list must hold at least one digest or witness")
        data = item.decode_many(reader.blob(), n)
        return Packed(item, data, len(data) // n)
    return tuple(_read(reader, object, depth - 1) for _ in range(reader.count()))


def _read_type(reader: encoding.Reader) -> type:
    (tag,) = reader.take(1)
    if tag not in _TYPES:
        raise DecodeError(f"the data has the unknown type 0x{tag:02x}")
    if _TYPES[tag] is not Scheme:
        return _TYPES[tag]
    # Only classes that the program has already defined: data never causes an import.
    name, unvisited = reader.blob(), Scheme.__subclasses__()
    while unvisited:
        kind = unvisited.pop()
        if _class_name(kind) == name and kind not in _TAGS and not kind.__abstractmethods__:
            return kind
        unvisited += kind.__subclasses__()
    raise DecodeError(f"the data is for the scheme {name[:200].decode(errors='replace')!r}; import it first")


def _read_key(kind: type[Scheme], data: bytes) -> Scheme:
    key = kind.from_bytes(data)
    if kind not in _TAGS and key.to_bytes() != data:
        raise DecodeError(f"the data is not how {kind.__name__} writes a key")
    return key


def _write_elements(elements: list[Element]) -> bytes:
    stored = (_TEXT + x.encode() if isinstance(x, str) else encode(x) for x in elements)
    return encoding.count(len(elements)) + b"".join(map(encoding.blob, stored))


def _read_elements(reader: encoding.Reader) -> dict[bytes, Element]:
    elements = [_decode_element(reader.blob()) for _ in range(reader.count())]
    members = index_members(elements)
    if len(members) < len(elements):
        raise DecodeError("an element is listed twice")
    return members


def _decode_element(stored: bytes) -> Element:
    kind, body = stored[:1], stored[1:]
    if kind == _TEXT:
        return body.decode()
    if kind == b"\0":
        return body
    if encode(value := int.from_bytes(body, signed=True)) != stored:
        raise DecodeError("an element has an unknown type, or is an integer that is not in its shortest form")
    return value


def _class_name(kind: type) -> bytes:
    return f"{kind.__module__}:{kind.__qualname__}".encode()


def _title(kind: type) -> str:
    return f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}".removeprefix("builtins.")
