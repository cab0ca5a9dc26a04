"""Compiled functions whose short loops are written out in full, so that their values stay in registers.

Such a function runs as plain Python while Numba compiles, on `Traced` arguments that write an instruction for
each operation. Its lists and `range` loops therefore cost nothing later; `up_to` makes a real loop.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from recapture.sampler.lanes import FUSE, LANES, VECTOR, Lanes

_INDEX = ir.IntType(64)


@dataclass(frozen=True)
class Traced:
    """An index, a `Lanes`, or a sequence of either."""

    builder: Any
    value: Any

    def _operand(self, other: "Traced | int") -> Any:
        return other.value if isinstance(other, Traced) else _INDEX(other)

    def _apply(self, name: str, other: "Traced | int") -> "Traced":
        name, flags = ("f" + name, FUSE) if self.value.type == VECTOR else (name, [])
        return Traced(
            self.builder, getattr(self.builder, name)(self.value, self._operand(other), flags=flags)
        )

    def __add__(self, other: "Traced | int") -> "Traced":
        return self._apply("add", other)

    def __sub__(self, other: "Traced | int") -> "Traced":
        return self._apply("sub", other)

    def __mul__(self, other: "Traced | int") -> "Traced":
        return self._apply("mul", other)

    def __getitem__(self, index: "Traced | int") -> "Traced":
        item = self.builder.load(self.builder.gep(self.value, [self._operand(index)]), align=4)
        return Traced(self.builder, item if item.type == VECTOR else self.builder.zext(item, _INDEX))

    def __setitem__(self, index: "Traced | int", item: "Traced") -> None:
        self.builder.store(item.value, self.builder.gep(self.value, [self._operand(index)]), align=8)

    def up_to(self, end: "Traced") -> Iterator["Traced"]:
        """A loop that is left as one. Only what is in a sequence carries over from pass to pass."""
        with cgutils.for_range(self.builder, end.value, self.value) as loop:
            yield Traced(self.builder, loop.index)

    def zeros(self, count: int) -> "Traced":
        """A short sequence of lanes, which the compiler keeps in registers."""
        memory = cgutils.alloca_once(self.builder, ir.ArrayType(VECTOR, count), zfill=True)
        return Traced(self.builder, self.builder.bitcast(memory, VECTOR.as_pointer()))


def unrolled(most: int) -> Callable[[Callable[..., Traced]], Callable[..., Lanes]]:
    """Compile a function once for each value, from 1 to `most`, of its first argument. It returns lanes."""

    def decorate(function: Callable[..., Traced]) -> Callable[..., Lanes]:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def traced(kind: Any, value: Any) -> Traced:
                if isinstance(kind, types.Array):
                    value = context.make_array(kind)(context, builder, value).data
                elif isinstance(kind, types.Integer):
                    value = context.cast(builder, value, kind, types.int64)
                return Traced(builder, value)

            size, *arguments = map(traced, signature.args, values)
            result, done = cgutils.alloca_once(builder, VECTOR), builder.append_basic_block()
            switch = builder.switch(size.value, done)
            for case in range(1, most + 1):
                switch.add_case(case, block := builder.append_basic_block())
                builder.position_at_end(block)
                builder.store(function(case, *arguments).value, result)
                builder.branch(done)
            builder.position_at_end(done)
            return builder.load(result)

        def typer(context: Any, *kinds: Any) -> Any:
            return LANES(*kinds), emit

        names = ("context", *inspect.signature(function).parameters)
        parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        typer.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return intrinsic(typer)  # type: ignore[no-any-return]

    return decorate
