"""Code that is hard to mutate without editing the file."""

import dataclasses
import enum
import functools

__all__ = ["LIMIT"]

LIMIT = 3
UNTESTED = 7


def offset_by(amount):
    def decorate(function):
        def wrapper(value):
            return function(value) + amount

        return wrapper

    return decorate


@offset_by(10)
def double(value):
    return value * 2


@functools.cache
def cached(value):
    return value - 1


def count_down(value):
    while value:
        yield value
        value -= 1


async def halve(value):
    return value // 2


@dataclasses.dataclass
class Box:
    size: int = 4

    @property
    def is_large(self):
        return self.size > LIMIT


class Colour(enum.Enum):
    RED = 1


class Base:
    def weight(self):
        return 5


class Outer:
    class Heavy(Base):
        __extra = 6

        def weight(self):
            return super().weight() + self.__extra


def negate(value):
    """
    >>> negate(1)
    -1
    """
    return -value


def check(value):
    if value:
        raise ValueError


def in_a_thread(value):
    return value % 3


def in_a_child(value):
    return value << 1


def unreached(value):
    return not value
