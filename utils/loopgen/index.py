"""Integer expressions that know their range, so that arrays can be made large enough for them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Index:
    """C text whose value lies in [low, high].

    Counters may be unsigned, so callers write the positive terms of a sum first.
    """

    text: str
    low: int
    high: int

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: "Index | int") -> "Index":
        if isinstance(other, int) and other <= 0:
            return self - -other
        term = index(other)
        return Index(f"{self} + {term}", self.low + term.low, self.high + term.high)

    def __sub__(self, other: "Index | int") -> "Index":
        if other == 0:
            return self
        term = index(other)
        return Index(f"{self} - {term.factor()}", self.low - term.high, self.high - term.low)

    def __mul__(self, scale: int) -> "Index":
        return Index(f"{scale} * {self.factor()}", scale * self.low, scale * self.high)

    def __floordiv__(self, divisor: int) -> "Index":
        return Index(f"{self.factor()} / {divisor}", self.low // divisor, self.high // divisor)

    def __mod__(self, modulus: "Index | int") -> "Index":
        by = index(modulus)
        return Index(f"{self.factor()} % {by.factor()}", 0, max(by.high - 1, 0))

    def factor(self) -> str:
        return f"({self})" if " " in self.text else self.text

    def lifted(self) -> "Index":
        """Adds the constant that keeps the value from being negative."""
        return self if self.low >= 0 else index(-self.low) + self


def index(value: Index | int) -> Index:
    return Index(str(value), value, value) if isinstance(value, int) else value
