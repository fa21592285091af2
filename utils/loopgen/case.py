"""One case under construction: the pieces from which a shape builds its kernel."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from .arrays import FLOATING, SIGNED, UNSIGNED, Array, Global, styles
from .index import Index, index

# The sizes of an ordinary and of a large problem, by the depth of its nest.
SIZES = {1: (1500, 20000), 2: (70, 300), 3: (24, 90), 4: (10, 24)}
UNSIGNED_COUNTERS = ["unsigned", "size_t", "uint8_t", "uint16_t"]
COUNTER_LIMITS = {"signed char": 120, "uint8_t": 250, "short": 32000, "uint16_t": 65000}


@dataclass(frozen=True)
class Line:
    text: str
    optional: bool  # the kernel stays valid without it


@dataclass(frozen=True)
class Table:
    """Subscripts that a function of support.h draws."""

    name: str
    length: int
    contents: str  # a call that draws them afresh


class Case:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.rng = Random(seed)
        self.type = self.pick(*FLOATING * 3, "double", "double", *SIGNED, *UNSIGNED)
        self.floating = self.type in FLOATING
        self.large = self.chance(0.15)
        self.arrays: list[Array] = []
        self.declarations: list[str] = []  # at file scope
        self.parameters: dict[str, str] = {}
        self.tables: list[Table] = []
        self.locals: list[str] = []
        self.body: list[Line] = []
        self.results: list[str] = []  # statements that hash what is not in an array
        self.counters: list[Index] = []  # of the open loops
        self.unsigned: set[str] = set()  # counters
        self.depth = 1
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *choices: str) -> str:
        return self.rng.choice(choices)

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def size(self, depth: int) -> Index:
        """A constant or a parameter; now and then so small that some ranks get nothing."""
        value = self.rng.randint(0, 4 if self.chance(0.08) else SIZES[depth][self.large])
        return index(value) if self.chance(0.25) else self.unknown(value)

    def unknown(self, value: int) -> Index:
        name = self.name("n")
        self.parameters[f"{self.pick('int', 'int', 'long')} {name}"] = f"opaque({value})"
        return Index(name, value, value)

    def array(self, rank: int, style: type[Array] | None = None, element: str = "") -> Array:
        """Arrays of the case's own type now and then overlap."""
        style = style or self.rng.choice(styles(rank))
        array = style(self.name("a"), element or self.type, [1] * rank, self.rng)
        hosts = [a for a in self.arrays if not (a.host or isinstance(a, Global))]
        if hosts and not element and style is not Global and self.chance(0.08):
            array.host = self.rng.choice(hosts)
        self.arrays.append(array)
        return array

    def table(self, maker: str, limit: int, at: Index, writable: bool = False) -> Index:
        """An element of a new table, below `limit`. support.h has the makers."""
        name = self.name("map")
        length = max(at.high + 2, limit)
        self.tables.append(Table(name, length, f"{maker}(state + {self.names}, {length}, {limit})"))
        self.parameters[f"{'' if writable else 'const '}int *{name}"] = name
        return Index(f"{name}[{at}]", 0, limit - 1)

    def row(self, rows: Index, i: Index) -> tuple[Index, Index]:
        """Where row `i` of a compressed matrix starts and ends."""
        first = self.table("offsets", 4 * rows.high + 8, i)
        return first, Index(first.text.replace(f"{i}]", f"{i} + 1]"), 0, first.high)

    def scalar(self, type: str = "", live: bool = True) -> str:
        """A local, a global, or something behind a pointer."""
        type, name = type or self.type, self.name("s")
        home = self.pick(*["local"] * 6, "global", "pointer")
        if home == "local":
            self.locals.append(f"{type} {name} = 1;")
        elif home == "global":
            name += "$"
            self.declarations.append(f"static {type} {name} = 1;")
        else:
            self.parameters[f"{type} *{name}"] = f"&({type}){{1}}"
            name = f"(*{name})"
        if live:
            self.keep(name, type)
        return name

    def keep(self, text: str, type: str) -> None:
        self.results.append(f"hash_{'real' if type in FLOATING else 'bits'}({text});")

    def emit(self, text: str, optional: bool = False) -> None:
        self.body.append(Line("    " * self.depth + text, optional))

    @contextmanager
    def block(self, head: str, tail: str = "") -> Iterator[None]:
        self.emit(f"{head} {{")
        self.depth += 1
        yield
        self.depth -= 1
        self.emit("}" + tail)

    def counter_type(self, lower: Index, upper: Index, signed: bool) -> str:
        largest = max(lower.high, upper.high)
        types = ["int"] * 8 + ["long", "long", "unsigned", "size_t", "size_t"]
        types += [type for type, limit in COUNTER_LIMITS.items() if largest < limit]
        if signed or upper.low < 0:
            types = [type for type in types if type not in UNSIGNED_COUNTERS]
        return self.pick(*types)

    @contextmanager
    def loop(
        self, lower: Index | int, upper: Index | int, signed: bool = False, dense: bool = False
    ) -> Iterator[Index]:
        """Some spelling of a loop within [lower, upper). A dense one goes up by ones."""
        lower, upper = index(lower), index(upper)
        i, type = self.name("i"), self.counter_type(lower, upper, signed)
        if type in UNSIGNED_COUNTERS:
            self.unsigned.add(i)
        step = 1 if dense else self.rng.choice([1] * 8 + [2, 3])
        start, test, advance = lower.text, f"{i} < {upper}", f"{i} += {step}"
        if not dense and self.chance(0.15):
            start, test, advance = (
                f"{self.signed(upper)} - 1",
                f"{i} >= {self.signed(lower)}",
                f"{i} -= {step}",
            )
            if type in UNSIGNED_COUNTERS:
                start, test, advance = upper.text, f"{i}-- > {lower}", ""
        elif step == 1:
            advance = self.pick(f"{i}++", f"++{i}")
            tests = [test] * 6 + [f"{upper} > {i}"]
            tests += [f"{i} != {upper}"] * (lower.high <= upper.low)
            test = self.pick(*tests, *[f"{i} <= {upper - 1}"] * (upper.low > 0))
        self.counters.append(Index(i, lower.low, max(upper.high - 1, lower.low)))
        with self.spell_loop(type, i, start, test, advance):
            yield self.counters[-1]
        self.counters.pop()

    def signed(self, bound: Index) -> str:
        """A bound that may be compared with -1."""
        return f"(long)({bound})" if self.unsigned & set(bound.text.split()) else bound.text

    @contextmanager
    def spell_loop(self, type: str, i: str, start: str, test: str, advance: str) -> Iterator[None]:
        outside = self.chance(0.3)
        if outside:
            self.locals.append(f"{type} {i} = 0;")
            if self.chance(0.5):
                self.keep(i, type)
        if outside and advance and self.chance(0.15):
            self.emit(f"{i} = {start};")
            with self.block(f"while ({test})"):
                # The inner `do` gives `continue` the meaning it has in a `for`.
                first = len(self.body)
                yield
                if any("continue" in line.text for line in self.body[first:]):
                    self.body.insert(first, Line("    " * self.depth + "do {", False))
                    self.emit("} while (0);")
                self.emit(f"{advance};")
        else:
            with self.block(
                f"for ({'' if outside else type + ' '}{i} = {start}; {test}; {advance})"
            ):
                yield

    def constant(self) -> str:
        if not self.floating:
            return str(self.rng.randint(1, 9))
        return (
            f"{self.rng.uniform(0.1, 0.6):.3f}{'f' * (self.type == 'float' and self.chance(0.9))}"
        )

    def term(self, operand: str) -> str:
        """A function of one operand that does not make floating values grow."""
        if self.chance(0.08):
            return self.call(operand)
        if self.floating:
            forms = ["{c} * {x}"] * 12 + ["{c} * fabs({x})", "sqrt(fabs({x}))", "{c} * sin({x})"]
            forms += ["{x} / (2 + {x} * {x})", "({x} > {c} ? {c} : {x})", "fmin({x}, {c})"]
        else:
            forms = ["{x}", "{c} * {x}"] * 4 + ["({x} ^ {c})", "{x} / {c}", "{x} % {c}"]
            forms += ["({x} >> 1)", "({x} > {c} ? {c} : {x})", "({x} & 63) * {x}"]
        return self.pick(*forms).format(x=operand, c=self.constant())

    def call(self, operand: str) -> str:
        name, type, c = self.name("f") + "$", self.type, self.constant()
        body = self.pick(
            f"return {c} * x;",
            f"if (x > {c}) return {c}; return x / 2;",
            f"{type} y = 0; for (int k = 0; k < 3; k++) y += x / 4; return y;",
            f"struct {{ {type} u, v; }} p = {{x, {c}}}, *q = &p; q->u /= 2; return p.u + p.v;",
            f"return x > 1 && x < 99 ? {name}(x / 3) : x / 2;",
        )
        self.declarations.append(f"static {type} {name}({type} x) {{ {body} }}")
        return f"{name}({operand})"

    def value(self, operands: Sequence[str]) -> str:
        """An expression over all the operands, fit to be stored in an element."""
        terms = [self.term(operand) for operand in operands] or [self.constant()]
        if self.counters and (not operands or self.chance(0.25)):
            terms.append(f"{self.rng.choice(self.counters)} % 7 * {self.constant()}")
        text = terms[0] + "".join(f" {self.pick('+', '+', '-')} {term}" for term in terms[1:])
        if self.type in SIGNED:
            return f"(int)({text}) % 251"
        return f"({text}) / {len(terms) // 2 + 1}" if self.floating and len(terms) > 2 else text

    def assign(self, target: str, operands: Sequence[str]) -> None:
        self.emit(f"{target} = {self.value(operands)};", optional=True)

    def accumulate(self, target: str, term: str) -> None:
        operator = self.pick("+", "+", "+", "-")
        if self.type in SIGNED:
            text = f"{target} = ({target} {operator} {term}) % 251;"
        elif self.chance(0.7):
            text = f"{target} {operator}= {term};"
        else:
            text = f"{target} = {target} {operator} ({term});"
        self.emit(text, optional=True)

    def condition(self, operand: str) -> str:
        """A test of the data or of the counters."""
        i, j = self.rng.choice(self.counters), self.rng.choice(self.counters)
        k = self.rng.randint(0, 9)
        return self.pick(
            *[f"{operand} {self.pick('<', '>')} {self.constant()}"] * 4,
            f"{i} % 2 == {k % 2}",
            f"({i} + {j}) & 1",
            f"{i} % 3 != 1 && {operand} > {self.constant()}",
            f"{i} {self.pick('<', '>=', '==', '!=')} {k}",
            f"{i} + {k} < 2 * {j}",
        )

    @contextmanager
    def perhaps_guarded(self, operand: str, probability: float = 0.25) -> Iterator[None]:
        if self.counters and self.chance(probability):
            with self.block(f"if ({self.condition(operand)})"):
                yield
        else:
            yield
