"""mutmut 3.8."""

from mutagate.adapters.mutmut.adapter import Mutmut

__all__ = ["Mutmut"]
