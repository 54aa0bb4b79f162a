"""The inputs that new ones are derived from."""

import re
from collections import Counter, defaultdict
from typing import Any

from mutagate.inputs.slots import Field, Slot, complexity, slots_of

_TOKEN = re.compile(r"[^\W\d]+|\d+|.", re.DOTALL)


def tokens_of(text: str) -> list[str]:
    """Words, numbers and single other characters. Joined, they are the text again."""
    return _TOKEN.findall(text)


class Examples:
    """Inputs, with the values that each field has in any of them."""

    def __init__(self, inputs: list[Any]) -> None:
        self.inputs = inputs
        self.values: dict[Field, list[Any]] = defaultdict(list)
        self.simplest: dict[Field, tuple[Any, Slot]] = {}  # the simplest input that has the field, and where
        for value in sorted(inputs, key=complexity):
            for slot in slots_of(value):
                self.values[slot.field].append(slot.value)
                self.simplest.setdefault(slot.field, (value, slot))
        self._vocabularies: dict[Field, list[str]] = {}

    def texts(self, field: Field) -> list[str]:
        """Each once."""
        return list(dict.fromkeys(value for value in self.values.get(field, []) if isinstance(value, str)))

    def vocabulary(self, field: Field) -> list[str]:
        """The tokens of a field's texts. Those that the most texts have come first."""
        if field not in self._vocabularies:
            counts = Counter(token for text in self.texts(field) for token in dict.fromkeys(tokens_of(text)))
            self._vocabularies[field] = [token for token, _ in counts.most_common()]
        return self._vocabularies[field]
