"""mutmut 3.8 to 3.10."""

from mutagate.adapters.mutmut.adapter import Mutmut

__all__ = ["Mutmut"]
