"""The ways in which C programs hold an array. Each is a view of one buffer."""

import math
from dataclasses import dataclass
from random import Random

from .index import Index, index

FLOATING = ["double", "float"]
# Elements of the signed types stay within -255..255, so that expressions cannot overflow.
SIGNED = ["int", "long", "short"]
UNSIGNED = ["unsigned", "uint8_t", "uint64_t"]


@dataclass
class Array:
    """A pointer, subscripted as a[i * a_1 + j]. The extents grow to fit every use."""

    name: str
    type: str
    extents: list[int]
    rng: Random
    # An earlier array of the same type, which this one may overlap.
    host: "Array | None" = None

    def __getitem__(self, key: Index | int | tuple[Index | int, ...]) -> str:
        subscripts = [index(s).lifted() for s in (key if isinstance(key, tuple) else [key])]
        self.cover(*subscripts)
        return self.element(subscripts)

    def cover(self, *last: Index) -> None:
        """Grows the extents in place, since arrays that swap share them."""
        self.extents[:] = [max(e, s.high + 1) for e, s in zip(self.extents, last, strict=True)]

    def element(self, subscripts: list[Index]) -> str:
        return f"{self.name}[{self.flatten(subscripts, self.name)}]"

    def flatten(self, subscripts: list[Index], prefix: str) -> str:
        flat = subscripts[0]
        for axis, subscript in enumerate(subscripts[1:], 1):
            flat = Index(f"{flat.factor()} * {prefix}_{axis} + {subscript}", 0, 0)
        return flat.text

    def count(self) -> int:
        """The size of the buffer, in elements."""
        return math.prod(self.extents)

    def allocation(self, count: int) -> str:
        return f"malloc({count} * sizeof({self.type}))"

    def declarations(self) -> list[str]:
        return []

    def strides(self) -> dict[str, str]:
        return {f"int {self.name}_{k}": f"opaque({e})" for k, e in enumerate(self.extents) if k}

    def parameters(self) -> dict[str, str]:
        """The kernel's parameters, each with its argument. The buffer has the array's name."""
        return self.strides() | {f"{self.type} *{self.name}": self.name}


class Overrun(Array):
    """Rows are longer than the stride, so that each runs into the next."""

    def strides(self) -> dict[str, str]:
        return {f"int {self.name}_1": f"opaque({max(self.extents[1] - self.rng.randint(1, 3), 0)})"}


class Nested(Array):
    """Subscripted as a[i][j]."""

    def element(self, subscripts: list[Index]) -> str:
        return self.name + "".join(f"[{subscript}]" for subscript in subscripts)


class Variable(Nested):
    def parameters(self) -> dict[str, str]:
        shape = "".join(f"[{self.name}_{axis}]" for axis in range(1, len(self.extents)))
        return self.strides() | {f"{self.type} {self.name}[]{shape}": f"(void *){self.name}"}


class Global(Nested):
    """The case's own file-scope names end in `$`, which becomes its seed."""

    def element(self, subscripts: list[Index]) -> str:
        return super().element(subscripts).replace(self.name, f"{self.name}$", 1)

    def allocation(self, count: int) -> str:
        return f"(void *){self.name}$"

    def declarations(self) -> list[str]:
        return [f"static {self.type} {self.name}${''.join(f'[{e}]' for e in self.extents)};"]

    def parameters(self) -> dict[str, str]:
        return {}


class RowTable(Nested):
    """T **a, with rows in order, shuffled, or not all distinct."""

    def parameters(self) -> dict[str, str]:
        rows, width = self.extents
        maker = self.rng.choice(["", "", "permutation", "draws"])
        order = f"{maker}(state, {rows}, {rows})" if maker else "NULL"
        table = f"rows_{self.type}({self.name}, {rows}, {width}, {order})"
        return {f"{self.type} **{self.name}": table}


class Held(Array):
    """The pointer and its strides are fields of a struct."""

    def element(self, subscripts: list[Index]) -> str:
        return f"{self.name}->at[{self.flatten(subscripts, f'{self.name}->size')}]"

    def declarations(self) -> list[str]:
        return [f"struct {self.name}$ {{ {self.type} *at; int size_1, size_2; }};"]

    def parameters(self) -> dict[str, str]:
        fields = ", ".join([self.name, *self.strides().values()])
        return {f"struct {self.name}$ *{self.name}": f"&(struct {self.name}$){{{fields}}}"}


class Records(Array):
    """An array of structs, of which each use names some field."""

    def element(self, subscripts: list[Index]) -> str:
        return f"{super().element(subscripts)}.{self.rng.choice(['x', 'x', 'x', 'y', 'z[1]'])}"

    def count(self) -> int:
        return 4 * super().count()

    def declarations(self) -> list[str]:
        return [f"struct {self.name}$ {{ {self.type} x, y, z[2]; }};"]

    def parameters(self) -> dict[str, str]:
        return self.strides() | {f"struct {self.name}$ *{self.name}": f"(void *){self.name}"}


def styles(rank: int) -> list[type[Array]]:
    usual = [Array, Array, Variable, Variable, Global, Global, Held, Records]
    return 2 * usual + ([RowTable, RowTable, RowTable, Overrun] if rank == 2 else [])
