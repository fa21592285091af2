"""Whole algorithms, whose loops hand data on to each other and so leave it on other nodes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from .arrays import Array, Global, Held, Records, RowTable, Variable
from .case import Case
from .index import Index, index
from .shapes import Bounds, neighbour, nest

ZERO, ONE = index(0), index(1)


def buffers(c: Case, rank: int, count: int) -> list[Array]:
    """Arrays of one shape and style, so that they can change places."""
    style = c.rng.choice([Array, Array, Variable, Held, *[RowTable] * (rank == 2)])
    arrays = [c.array(rank, style) for _ in range(count)]
    for array in arrays:
        array.extents = arrays[0].extents
    return arrays


def rotate(c: Case, arrays: Sequence[Array]) -> None:
    names = [f"{a.name}->at" if isinstance(a, Held) else a.name for a in arrays]
    moves = " ".join(f"{to} = {of};" for to, of in zip(names, [*names[1:], "old"]))
    c.emit(f"{{ __typeof__({names[0]}) old = {names[0]}; {moves} }}")


@contextmanager
def time_loop(c: Case) -> Iterator[Index]:
    """Enough steps for a runtime to learn a pattern, which the body may then break."""
    steps = c.rng.choice([2, 5, 8, 13, 13, 30, 70])
    with c.loop(0, c.unknown(steps) if c.chance(0.7) else steps, signed=True, dense=True) as t:
        yield t


@contextmanager
def now_and_then(c: Case, t: Index, probability: float) -> Iterator[None]:
    if c.chance(probability):
        k = c.rng.randint(2, 7)
        with c.block(
            f"if ({c.pick(f'{t} % {k} == 1', f'{t} % {k}', f'{t} > {k}', f'{t} == {k}')})"
        ):
            yield
    else:
        yield


def interlude(c: Case, t: Index, array: Array, sizes: Sequence[Index]) -> None:
    """Serial code between steps: a source, a probe, progress output or a way out."""
    while c.chance(0.35):
        spot = array[tuple(c.rng.choice([n // 2, n, ZERO, t * 5 % (n + 1), t]) for n in sizes)]
        with now_and_then(c, t, 0.5):
            effects = [f"{spot} = {c.value([spot])};", f"{spot} = {c.constant()};"] * 2
            effects += [f"hash_real({spot});", f'printf("%d ", {spot} > 0);']
            effects += [f"if ({t} > 3 && {c.condition(spot)}) {c.pick('break', 'continue')};"]
            effects += [f"if ({t} > 3 && {c.condition(spot)}) fail({spot} > 0);"]
            effects += [f"{spot} = rand() % 3;", f"if ({t} > 3 && {c.condition(spot)}) return;"]
            effects += [f'{{ char text[9]; sprintf(text, "%d", {spot} > 0); hash_bits(*text); }}']
            effects += [f"meddle_{array.type}(&{spot});"] * 3
            c.emit(c.pick(*effects), optional=True)


def stepping(c: Case) -> None:
    """Explicit schemes with rotating buffers, boundaries, residuals and moving windows."""
    rank = c.rng.choice([1, 2, 2, 2, 3])
    sizes, radius = [c.size(rank) for _ in range(rank)], c.rng.choice([1, 1, 1, 2, 4])
    *past, new = buffers(c, rank, c.rng.choice([2, 2, 3]))
    fixed, residual = c.array(rank), c.scalar()
    edge = c.pick("interior", "interior", "interior", "periodic", "clamped")
    margin, corners = radius * (edge == "interior"), c.chance(0.4)

    def neighbours(at: Sequence[Index]) -> Iterator[str]:
        for axis in range(rank):
            for reach in c.rng.sample([-radius, radius], c.rng.choice([1, 2, 2, 2])):
                offsets = [c.rng.randint(-1, 1) * corners for _ in at]
                offsets[axis] = reach
                yield past[-1][tuple(map(neighbour, at, offsets, sizes, [edge] * rank))]

    with time_loop(c) as t:
        ranges: list[Bounds] = [(margin, n - margin) for n in sizes]
        if c.chance(0.15):
            axis = c.rng.randrange(rank)
            ranges[axis] = (c.rng.choice([t, t % 3]) + margin, ranges[axis][1])
        measures = c.pick("", "", "largest", "sum")
        c.emit(f"{residual} = 0;", optional=True)
        with nest(c, ranges, edge == "clamped", c.chance(0.9)) as at:
            operands = [*(a[at] for a in past), *neighbours(at), *[fixed[at]] * c.chance(0.4)]
            with c.perhaps_guarded(fixed[at], 0.15):
                c.assign(new[at], operands)
            if measures == "largest":
                c.emit(f"if ({new[at]} > {residual}) {residual} = {new[at]};", optional=True)
            elif measures:
                c.accumulate(residual, f"{new[at]} / 64")
        for axis in range(rank * c.chance(0.35)):
            with nest(c, [(0, n) for n in sizes[:axis] + sizes[axis + 1 :]]) as rest:
                wall, source = c.rng.choice([(ZERO, ONE), (ZERO, sizes[axis]), (sizes[axis], ONE)])
                to, of = ((*rest[:axis], k, *rest[axis:]) for k in (wall, source))
                c.assign(new[to], [new[of]])
        if c.chance(0.25):
            with now_and_then(c, t, 0.6), nest(c, [(0, n) for n in sizes]) as at:
                c.assign(fixed[at], [fixed[at], new[at], residual])
        with now_and_then(c, t, 0.1):
            rotate(c, [*past, new])
        interlude(c, t, c.rng.choice([*past, new, fixed]), sizes)


def diamonds(c: Case) -> None:
    """Plain stencils over enough time steps to be tiled, lopsided and with edges copied in."""
    rank = c.rng.choice([1, 1, 2, 2, 2, 3])
    sizes, form = [c.size(rank) for _ in range(rank)], c.pick("swap", "copy", "both", "levels")
    style = c.rng.choice([Array, Variable, *[Global] * (form != "swap")])
    timed = form == "levels" and rank < 3
    a, b = c.array(rank + timed, style), c.array(rank + timed, style)
    b.extents = a.extents

    def sweep(to: Array, of: Array, points: int, t: Index) -> None:
        before, after = ([t], [t + 1]) if timed else ([], [])
        with nest(c, [(2, n) for n in sizes], signed=True, dense=c.chance(0.9)) as at:
            near = [[i + c.rng.choice([-2, -1, -1, 0, 1, 1]) for i in at] for _ in range(points)]
            operands = [of[(*before, *place)] for place in near or [list(at)]]
            with c.perhaps_guarded(operands[0], 0.15):
                c.assign(to[(*after, *at)], operands)
        if points and c.chance(0.3):
            wall, source = c.rng.choice([(ONE, index(2)), (sizes[0] + 1, sizes[0])])
            with nest(c, [(2, n) for n in sizes[1:]], signed=True, dense=True) as rest:
                c.assign(to[(*after, wall, *rest)], [to[(*after, source, *rest)]])

    with c.loop(0, c.unknown(c.rng.randint(4, 70)), signed=True, dense=True) as t:
        sweep(a if timed else b, a, 3, t)
        if form == "swap":
            rotate(c, [a, b])
        elif not timed:
            sweep(a, b, 2 * (form == "both"), t)


def routine(c: Case) -> str:
    """Declares a function that makes one field from another, perhaps by way of a temporary."""
    name, type, reach = c.name("routine") + "$", c.type, c.rng.randint(0, 2)
    before, after = c.rng.choice(
        [
            (f"{type} *mid = to;", ""),
            (f"{type} mid[n + 1];", ""),
            (f"{type} *mid = malloc(8 * n + 8); if (!mid) exit(1);", "free(mid);"),
            (f"{type} *mid = calloc(n + 1, 8);", "free(mid);"),
        ]
    )
    stencil = c.value(["from[i]", f"from[i + {reach}]"])
    finish = c.pick(
        f"for (long i = 0; i < n; i++) to[i] = {c.value(['mid[i]', 'to[i]'])};",
        f"for (long i = n - 1; i > 0; i--) to[i] = {c.value(['mid[i]', 'mid[i - 1]'])};",
        "memmove(to, mid, n * sizeof *to);",
        "if (n) to[n - 1] = mid[n / 2];",
    )
    c.declarations += [
        f"static void {name}({type} *to, const {type} *from, long n) {{",
        c.pick("", "", "static int calls; hash_bits(calls++);", "if (n % 3 == 1) return;"),
        before,
        f"for (long i = 0; i < n; i++) mid[i] = {stencil};",
        finish,
        f"{after} }}",
    ]
    return name


def routines(c: Case) -> None:
    """Time loops that call functions with loops of their own, on lengths that may change."""
    n, fields = c.size(1), [c.array(1, Array) for _ in range(3)]
    for field in fields:
        field.extents = fields[0].extents
    fields[0].cover(n + 2)
    names = [routine(c) for _ in range(2)]
    with time_loop(c) as t:
        for _ in range(c.rng.randint(1, 3)):
            to, of = c.rng.sample(fields, 2)
            length = c.pick(*[n.text] * 4, f"{n} / (1 + {t} % 3)", f"{to[ZERO]} > 0 ? {n} : 0")
            with now_and_then(c, t, 0.15):
                c.emit(f"{c.pick(*names)}({to.name}, {of.name}, {length});", optional=True)
            interlude(c, t, to, [n])
        if c.chance(0.6):
            rotate(c, fields[: c.rng.randint(2, 3)])


def damped(c: Case, x: str, y: str) -> str:
    return f"{'0.02 * ' * c.floating}{x} * {y}"


def pivot(c: Case, a: Array, n: Index, k: Index) -> None:
    best = Index(c.name("best"), 0, n.high)
    c.emit(f"long {best} = {k};")
    with c.loop(k + 1, n, dense=True) as i:
        c.emit(f"if (fabs({a[i, k]}) > fabs({a[best, k]})) {best} = {i};", optional=True)
    if isinstance(a, RowTable) and c.chance(0.6):
        here, there = f"{a.name}[{k}]", f"{a.name}[{best}]"
        c.emit(f"{c.type} *row = {here}; {here} = {there}; {there} = row;")
        return
    with c.loop(c.rng.choice([ZERO, k]), n) as j:
        here, there = a[k, j], a[best, j]
        c.emit(f"{c.type} held = {here}; {here} = {there}; {there} = held;", optional=True)


def factorization(c: Case) -> None:
    """LU with pivoting, Cholesky, Gauss-Jordan, Gram-Schmidt and shortest paths; then a solve."""
    n, a, x = c.size(3), c.array(2), c.array(1)
    kind = c.pick("lu", "lu", "cholesky", "jordan", "columns", "paths")
    with c.loop(0, n, dense=True) as k:
        if kind in ("lu", "jordan") and c.chance(0.5):
            pivot(c, a, n, k)
        if kind == "columns":
            with c.loop(k + 1, n) as j:
                c.emit(f"{c.type} dot = 0;")
                with c.loop(0, n, dense=True) as i:
                    c.accumulate("dot", damped(c, a[i, k], a[i, j]))
                with c.loop(0, n) as i:
                    c.accumulate(a[i, j], damped(c, "dot", a[i, k]))
        elif kind == "paths":
            with nest(c, [(0, n), (0, n)]) as (i, j):
                through = f"({a[i, k]} + {a[k, j]}) / 2"
                c.emit(f"if ({through} < {a[i, j]}) {a[i, j]} = {through};")
        else:
            eliminate(c, a, x, n, k, kind)
        interlude(c, k, a, [n, n])
    if c.chance(0.5):
        with c.loop(0, n) as i, c.loop(*c.rng.choice([(ZERO, i), (i + 1, n)])) as j:
            c.accumulate(*c.rng.choice([(x[i], damped(c, a[i, j], x[j])), (x[j], x[i])]))


def eliminate(c: Case, a: Array, x: Array, n: Index, k: Index, kind: str) -> None:
    scales_first = kind == "cholesky" or c.chance(0.3)
    if scales_first:
        c.assign(a[k, k], [a[k, k]])
        with c.loop(k + 1, n) as i:
            c.assign(a[i, k], [a[i, k], a[k, k]])
    with c.loop(0 if kind == "jordan" else k + 1, n, dense=c.chance(0.9)) as i:
        if kind == "jordan":
            c.emit(f"if ({i} == {k}) continue;", optional=True)
        c.emit(f"{c.type} factor = {a[i, k] if scales_first else c.value([a[i, k], a[k, k]])};")
        first = c.rng.choice([k, k + 1, k + 1])
        with c.loop(first, i + 1 if kind == "cholesky" else n, dense=c.chance(0.9)) as j:
            c.accumulate(a[i, j], damped(c, "factor", a[(j, k) if kind == "cholesky" else (k, j)]))
        if c.chance(0.3):
            c.accumulate(x[i], damped(c, "factor", x[k]))


def multiply(c: Case, out: Array, left: Array, right: Array, sizes: Sequence[Index]) -> None:
    rows, columns, terms = sizes
    clears = c.chance(0.7)
    with c.loop(0, rows, dense=True) as i:
        if c.chance(0.5):
            with c.loop(0, c.rng.choice([columns] * 5 + [i + 1]), dense=True) as j:
                c.emit(f"{c.type} sum = {'0' if clears else out[i, j]};")
                with c.loop(0, terms, dense=True) as k:
                    y = right[c.rng.choice([(k, j), (k, j), (j, k)])]
                    c.accumulate("sum", damped(c, left[i, k], y))
                c.emit(f"{out[i, j]} = {c.pick('sum', c.value(['sum']))};")
            return
        with c.loop(0, columns, dense=True) as j:
            c.emit(f"{out[i, j]} = {'0' if clears else c.value([out[i, j]])};", optional=True)
        with nest(c, [(0, terms), (0, columns)], dense=True) as (k, j):
            x = left[c.rng.choice([(i, k), (i, k), (k, i)])]
            c.accumulate(out[i, j], damped(c, x, right[k, j]))


def products(c: Case) -> None:
    """Chains and powers of matrices, and products with vectors from both sides."""
    sizes, matrices = [c.size(3) for _ in range(3)], buffers(c, 2, 2)
    matrices += [c.array(2) for _ in range(2)]
    vectors = buffers(c, 1, 2)
    with c.loop(0, c.rng.choice([1, 1, 2, 6]), dense=True) as t:
        for _ in range(c.rng.randint(1, 3)):
            out, left, right = c.rng.sample(matrices, 3)
            if c.chance(0.7):
                multiply(c, out, left, c.rng.choice([right] * 4 + [left]), c.rng.sample(sizes, 3))
                continue
            y, x = c.rng.sample(vectors, 2)
            with nest(c, [(0, sizes[0]), (0, sizes[1])], dense=True) as at:
                i, j = c.rng.sample(at, 2)
                c.accumulate(y[i], damped(c, left[at], x[j]))
        if c.chance(0.5):
            rotate(c, c.rng.choice([matrices[:2], vectors]))
        interlude(c, t, c.rng.choice(matrices), sizes[:2])


def sparse(c: Case) -> None:
    """Iterations on a sparse matrix, whose pattern may change between them."""
    n, (x, y), values, norm = c.size(1), buffers(c, 1, 2), c.array(1), c.scalar()
    width, pattern = c.rng.choice([0, 0, 0, 3]), c.pick("banded", "banded", "draws")
    with time_loop(c) as t:
        with c.loop(0, n, dense=True) as i:
            scatters = c.chance(0.15)
            c.emit(f"{c.type} sum = 0;")
            with c.loop(*((ZERO, index(width)) if width else c.row(n, i)), dense=True) as e:
                entry = i * width + e if width else e
                column = c.table(pattern, n.high + 1, entry, writable=True)
                with c.perhaps_guarded(values[entry], 0.1):
                    source = x[i] if scatters else x[column]
                    c.accumulate(y[column] if scatters else "sum", damped(c, values[entry], source))
            c.assign(y[i], ["sum", x[i]])
        if c.chance(0.5):
            c.emit(f"{norm} = 0;", optional=True)
            with c.loop(0, n) as i:
                c.accumulate(norm, damped(c, x[i], y[i]))
        if c.chance(0.5):
            rotate(c, [x, y])
        else:
            with c.loop(0, n) as i:
                c.assign(x[i], [x[i], y[i], *[norm] * c.chance(0.5)])
        columns = column.text.partition("[")[0]
        if c.chance(0.2):
            with now_and_then(c, t, 0.7):
                c.emit(f"{columns}[{t * 37 % (n + 1)}] = {t * 101 % (n + 1)};", optional=True)
        elif c.chance(0.15):
            with now_and_then(c, t, 0.7), c.loop(0, n) as i:
                c.emit(f"{columns}[{i}] = ({columns}[{i}] + {t}) % ({n + 1});", optional=True)
        interlude(c, t, c.rng.choice([x, y]), [n])


def particles(c: Case) -> None:
    """All pairs, and then an update of what every rank has read."""
    n, one = c.size(2), c.chance(0.4)
    place = c.array(1, Records if one else None)
    speed = place if one else c.array(1)
    with time_loop(c) as t:
        with c.loop(0, n, dense=True) as i:
            mutual = c.chance(0.2)
            c.emit(f"{c.type} force = 0;")
            with c.loop(i + 1 if mutual else 0, n, dense=True) as j:
                c.emit(f"if ({i} == {j}) continue;", optional=True)
                c.emit(f"{c.type} pull = {c.value([place[j], place[i]])};")
                c.accumulate("force", "pull / 64")
                if mutual:
                    c.accumulate(speed[j], "pull / 64")
            target = speed[i]
            c.assign(target, ["force", target])
        with c.loop(0, n) as i:
            c.assign(place[i], [place[i], speed[i]])
        interlude(c, t, place, [n])


def dynamic(c: Case) -> None:
    """Alignments, knapsacks and interval tables, whole or two rows at a time."""
    n, m, weights = c.size(2), c.size(2), c.array(1)

    def choose(target: str, options: Sequence[str]) -> None:
        c.emit(f"{c.type} best = {c.value(options[:1])}, other;")
        for option in options[1:]:
            test = c.pick("<", ">")
            c.emit(f"other = {c.value([option])}; if (other {test} best) best = other;", True)
        c.emit(f"{target} = best;")

    kind = c.pick("alignment", "rows", "intervals")
    if kind == "rows":
        old, new = buffers(c, 1, 2)
        with c.loop(0, n, dense=True) as i:
            step = c.table("draws", 9, i)
            with c.loop(9, c.size(1)) as j:
                choose(new[j], [old[j], old[j - step], *[new[j - 1]] * c.chance(0.2)])
            rotate(c, [old, new])
        return
    table = c.array(2)
    if kind == "alignment":
        with nest(c, [(1, n), (1, m)], dense=True) as (i, j):
            match = f"({table[i - 1, j - 1]} + ({weights[i]} > {weights[j]}))"
            choose(table[i, j], [match, table[i - 1, j], table[i, j - 1]])
        return
    n = c.size(3)
    with c.loop(1, n, signed=True, dense=True) as length, c.loop(0, n - length, True) as i:
        with c.loop(i, i + length, signed=True, dense=True) as k:
            halves = f"(({table[i, k]} + {table[k + 1, i + length]}) / 2)"
            choose(table[i, i + length], [table[i, i + length], halves])


def sweeps(c: Case, x: Array, m: Index, term: str) -> None:
    """Forwards and perhaps back, from boundary values that no iteration sets."""
    with c.loop(1, m, dense=c.chance(0.9)) as j:
        with c.perhaps_guarded(term, 0.1):
            c.assign(x[j], [term, x[c.rng.choice([j - 1, j - 1, j - 1, ZERO, j // 2, j, m])]])
    if c.chance(0.5):
        with c.loop(1, m, dense=c.chance(0.9)) as j:
            c.assign(x[m - j], [x[m - j], x[m + 1 - j]])


def substitution(c: Case, x: Array, m: Index, term: str) -> None:
    """A sparse triangle, whose columns are now and then not below the diagonal."""
    with c.loop(1, m, dense=c.chance(0.9)) as j:
        c.emit(f"{c.type} sum = {term};")
        with c.loop(*c.row(m, j), dense=True) as e:
            column = c.table(c.pick("draws", "banded"), m.high + 1, e)
            c.accumulate("sum", f"{x[column % j if c.chance(0.8) else column]} / 8")
        c.assign(x[j], ["sum"])


def pyramid(c: Case, x: Array, m: Index, term: str) -> None:
    """Levels that halve, as in cyclic reduction, each from the one before."""
    with c.loop(0, m, dense=c.chance(0.9)) as j:
        c.assign(x[j], [term])
    source, target = (Index(c.name(name), 0, 2 * m.high + 2) for name in ("from", "to"))
    c.emit(f"int {source} = 0, {target} = {m};")
    with c.block(f"for (int width = {m}; width > 1; width /= 2)"):
        with c.block(f"for (int k = 0; k < width / 2; k++, {source} += 2, {target}++)"):
            c.assign(x[target], [x[source], x[source + c.rng.choice([1, 1, 1, 2])]])
    x.cover(target + 2)


def solves(c: Case) -> None:
    """Many right-hand sides through one work array, of which some may be read and never set."""
    n = c.size(2) if c.chance(0.4) else c.unknown(c.rng.randint(60, 90))  # enough to rehearse
    m, x, given, out = c.size(2), c.array(1), c.array(2), c.array(1)
    with time_loop(c) if c.chance(0.2) else nullcontext(), c.loop(0, n) as s:
        length = c.rng.choice([m] * 5 + [s % (m + 1), c.table("draws", m.high + 1, s)])
        c.rng.choice([sweeps, sweeps, substitution, pyramid])(c, x, length, given[s, 0])
        c.assign(out[s], [x[c.rng.choice([ONE, length // 2, length, m])], out[s]])
        if c.chance(0.2):
            with c.perhaps_guarded(given[s, 1], 0.5):
                c.assign(x[c.rng.choice([ZERO, m, ONE])], [given[s, 1]])
