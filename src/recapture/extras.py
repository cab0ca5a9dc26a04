"""Features whose libraries are an optional extra."""

from importlib.util import find_spec

from recapture.errors import InputError


def require_extra(extra: str, module: str, feature: str) -> None:
    """Refuse a feature whose `module` is missing, with the command that installs it."""
    if find_spec(module) is None:
        raise InputError(
            f"{feature} needs the optional extra '{extra}'. In the folder that you installed recapture from, "
            f'run: pip install ".[{extra}]"'
        )
