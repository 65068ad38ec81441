"""What is kept track of while one document is read: its problems, its size and its types' names."""

from collections import Counter

MAX_PROBLEMS = 50
MAX_PARTS = 1_000_000
MAX_TEXT = 64 * 1024 * 1024
MAX_TYPE_NAME = 200


class Notes:
    """Collects problems, and bounds the work: references let a small document describe a huge one."""

    def __init__(self) -> None:
        self._problems: dict[str, None] = {}
        self._parts = 0
        self._text = 0
        self._labels: Counter[str] = Counter()

    def copy(self) -> "Notes":
        """The problems so far, for a new try at describing the document."""
        notes = Notes()
        notes._problems = dict(self._problems)
        return notes

    def type_label(self, name: str) -> str:
        """A name for a type that no other type of this description has."""
        name = name[-MAX_TYPE_NAME:]
        self._labels[name] += 1
        return name if self._labels[name] == 1 else f"{name} ({self._labels[name]})"

    def problem(self, text: str) -> None:
        self._problems[text[:1000]] = None

    def spend(self, parts: int = 1, text: int = 0) -> bool:
        """Whether there is room for so many more parts and characters."""
        self._parts += parts
        self._text += text
        return not self._exhausted

    @property
    def _exhausted(self) -> bool:
        return self._parts > MAX_PARTS or self._text > MAX_TEXT

    @property
    def problems(self) -> list[str]:
        problems = list(self._problems)
        if (more := len(problems) - MAX_PROBLEMS) > 0:
            problems[MAX_PROBLEMS:] = [f"There are {more:,} more problems."]
        if self._exhausted:
            problems.append(
                f"It expands to more than {MAX_PARTS:,} parts or {MAX_TEXT:,} characters, "
                "so some of it is left out."
            )
        return problems
