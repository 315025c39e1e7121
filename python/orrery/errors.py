"""What Orrery raises."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """Something that the user can put right."""

    cause: str
    remedy: str = ""
    #: The file, flag or argument that the value came from.
    file: str = ""
    #: 0 if there is no line.
    line: int = 0

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        text = f"{where}: {self.cause}" if where else self.cause
        return f"{text}\n  {self.remedy}" if self.remedy else text


class InputError(ValueError):
    """Bad input or a refusal. It is made from a cause and its remedy, or from several problems."""

    def __init__(self, cause: str | Sequence[Problem], remedy: str = "") -> None:
        #: Every problem that was found.
        self.problems = [Problem(cause, remedy)] if isinstance(cause, str) else list(cause)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class HostLostError(RuntimeError):
    """Another process of the job has died, or was given up on."""
