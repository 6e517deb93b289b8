from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


class lazy(cached_property[T]):
    """`cached_property` without the lock that it has in Python 3.11, which a fork can inherit held."""

    def __get__(self, instance: Any, owner: type[Any] | None = None) -> Any:
        return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))
