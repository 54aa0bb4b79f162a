"""The files of the repository that were opened while tests were built or run."""


class Reads:
    """All workplaces of a run add to one. Paths are from the root."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        self.was_watched = False
        self.has_gaps = False  # the system could not tell, or lost count

    @property
    def is_complete(self) -> bool:
        return self.was_watched and not self.has_gaps
