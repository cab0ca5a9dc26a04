"""What the parts of a model have in common."""

from dataclasses import dataclass, field, fields
from typing import Any

from recapture.models.priors import Prior


def prior(default: Prior | None, meaning: str) -> Any:
    """Declare a prior of a part. Its name is the one that `--prior` takes; None leaves that term out."""
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True, kw_only=True)
class Part:
    def describe(self) -> str:
        """What this part assumes, in a sentence."""
        raise NotImplementedError

    def priors(self) -> dict[str, tuple[Prior, str]]:
        """Each prior by name, with what it is the prior of."""
        values = {entry: getattr(self, entry.name) for entry in fields(self)}
        return {
            e.name: (value, e.metadata["meaning"]) for e, value in values.items() if isinstance(value, Prior)
        }
