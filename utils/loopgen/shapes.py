"""The kinds of kernel. Each is sometimes spoiled, so that near-twins of legal splits arise too."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from .arrays import FLOATING, SIGNED, UNSIGNED, Array, Global
from .case import Case
from .index import Index, index

Bounds = tuple[Index | int, Index | int]


@contextmanager
def nest(
    c: Case, ranges: Sequence[Bounds], signed: bool = False, dense: bool = False
) -> Iterator[tuple[Index, ...]]:
    with ExitStack() as loops:
        yield tuple(loops.enter_context(c.loop(*bounds, signed, dense)) for bounds in ranges)


def affine_subscript(c: Case, n: Index, axis: int, wild: float) -> Index:
    i = c.counters[axis] if axis < len(c.counters) else index(axis)
    if not c.chance(wild):
        return i
    j, k = c.rng.choice(c.counters), c.rng.randint(1, 4)
    forms = [i + k, i - k, i + 1, i - 1, j, i + j, i * 2 + k % 2, n - 1 - i, i + n, i - j, index(k)]
    return c.rng.choice(forms)


def affine(c: Case) -> None:
    """Imperfect and triangular nests, with whatever dependences their subscripts happen to make."""
    depth = c.rng.randint(1, 3)
    n, m, wild = c.size(depth), c.size(depth), c.rng.choice([0.1, 0.3, 0.6])
    arrays = [c.array(c.rng.choice([depth, depth, max(depth - 1, 1)])) for _ in range(3)]

    def access(array: Array) -> str:
        return array[tuple(affine_subscript(c, n, k, wild) for k in range(len(array.extents)))]

    def statement() -> None:
        operands = [access(c.rng.choice(arrays)) for _ in range(c.rng.randint(1, 3))]
        with c.perhaps_guarded(operands[0]):
            c.assign(access(c.rng.choice(arrays[:2])), operands)

    def level(remaining: int) -> None:
        ranges: list[Bounds] = [(0, n), (0, n), (1, m), (2, n - 1)]
        for i in c.counters[-1:]:
            ranges += [(0, i), (i + 1, n), (i, i + 3)]
        with c.loop(*c.rng.choice(ranges)):
            if c.chance(0.05):
                c.emit(f"if ({c.condition(access(arrays[2]))}) continue;", optional=True)
            parts = ["loop"] * (remaining > 1) * c.rng.choice([1, 1, 2])
            parts += ["statement"] * c.rng.choice([0, 0, 1] if parts else [1, 1, 2, 3])
            for part in c.rng.sample(parts, len(parts)):
                level(remaining - 1) if part == "loop" else statement()

    level(depth)


def neighbour(i: Index, offset: int, n: Index, edge: str) -> Index:
    if edge == "periodic" and offset:
        return (i + n * 12 + offset) % n if abs(offset) > 1 else (i + n + offset) % n
    if edge == "clamped" and offset:
        test, limit = ("< 0", index(0)) if offset < 0 else (f">= {n}", n - 1)
        return Index(f"({i + offset} {test} ? {limit} : {i + offset})", 0, n.high)
    return i + offset


def stencil(c: Case) -> None:
    """Time steps over a grid, with halos that may be wider than a rank's block."""
    rank = c.rng.choice([1, 2, 2, 2, 3])
    sizes, radius = [c.size(rank) for _ in range(rank)], c.rng.choice([1, 1, 1, 2, 3, 11])
    edge = c.pick("interior", "interior", "periodic", "clamped")
    margin = radius if edge == "interior" else 0
    buffers = c.pick("copy", "both", "both", "swap", "parity", "in place")

    def sweep(
        to: Array, of: Array, points: int, planes: Sequence[Sequence[Index]] = ((), ())
    ) -> None:
        with nest(c, [(margin, n - margin) for n in sizes], edge == "clamped", c.chance(0.8)) as at:
            operands = [of[(*planes[1], *at)]]
            for _ in range(points):
                offsets = [
                    c.rng.choice([0, -radius, radius, c.rng.randint(-radius, radius)]) for _ in at
                ]
                moved = (neighbour(i, d, n, edge) for i, d, n in zip(at, offsets, sizes))
                operands.append(of[(*planes[1], *moved)])
            with c.perhaps_guarded(operands[0], 0.1):
                c.assign(to[(*planes[0], *at)], operands)

    planar = buffers == "parity" and rank < 3
    style = Array if buffers == "swap" else None
    a, b = c.array(rank + planar, style), c.array(rank, style)
    with c.loop(0, c.rng.choice([1, 2, 3, 5, 9, 21]), dense=True) as t:
        if planar:
            sweep(a, a, 4, [[(t + 1) % 2], [t % 2]])
        else:
            sweep(a if buffers == "in place" else b, a, 4)
        if buffers in ("copy", "both"):
            sweep(a, b, 0 if buffers == "copy" else 3)
        if c.chance(0.2):
            c.assign(a[tuple(c.rng.randint(0, 3) for _ in a.extents)], [])
        if buffers == "swap":
            a.extents = b.extents = [max(pair) for pair in zip(a.extents, b.extents)]
            c.emit(f"{c.type} *old = {a.name}; {a.name} = {b.name}; {b.name} = old;")


def contraction(c: Case) -> None:
    """Products, convolutions and min-plus, in any loop order and at awkward sizes."""
    sizes = {axis: c.size(3) for axis in "ijk"}
    out, left = c.array(2), c.array(2)
    right = left if c.chance(0.15) else out if c.chance(0.1) else c.array(2)
    order = "ijk" if c.chance(0.4) else "".join(c.rng.sample("ijk", 3))
    total = c.scalar(live=c.chance(0.3)) if order[2] == "k" and c.chance(0.5) else ""
    at: dict[str, Index] = {}

    @contextmanager
    def over(axis: str) -> Iterator[None]:
        ranges: list[Bounds] = [(0, sizes[axis])] * 8
        for i in at.values():
            ranges += [(0, i + 1), (i + 1, sizes[axis])]
        with c.loop(*c.rng.choice(ranges), dense=c.chance(0.85)) as at[axis]:
            yield

    with over(order[0]), over(order[1]):
        if order[2] == "k" and (total or c.chance(0.5)):
            c.assign(total or out[at["i"], at["j"]], [out[at["i"], at["j"]]] * c.chance(0.5))
        with over(order[2]):
            i, j, k = (at[axis] for axis in "ijk")
            x = left[c.rng.choice([(i, k), (i, k), (k, i), (i, j + k)])]
            y, target = right[c.rng.choice([(k, j), (k, j), (j, k)])], total or out[i, j]
            if c.chance(0.15) and c.type not in SIGNED:
                c.emit(f"if ({x} + {y} < {target}) {target} = {x} + {y};")
            else:
                forms = [f"{x} * {y}", f"{c.constant()} * {x} * {y}", f"({x} - {y}) * ({x} - {y})"]
                c.accumulate(target, c.pick(forms[0], *forms))
        if total:
            c.assign(out[i, j], [total])


def elimination(c: Case) -> None:
    """Pivot loops, in the right-looking and left-looking forms of LU."""
    n, a = c.size(3), c.array(2)
    damping = "0.01 * " if c.floating else ""
    with c.loop(0, n, dense=True) as p:
        if c.chance(0.5):
            start = p + 1 if c.chance(0.7) else index(0)
            with c.loop(start, n) as i:
                c.assign(a[i, p], [a[i, p], a[p, p]])
                with c.loop(start, n) as j:
                    c.accumulate(a[i, j], f"{damping}{a[i, p]} * {a[p, j]}")
            return
        with c.loop(0, p, dense=True) as j:
            with c.loop(0, j, dense=True) as k:
                c.accumulate(a[p, j], f"{damping}{a[p, k]} * {a[c.rng.choice([(k, j), (j, k)])]}")
            c.assign(a[p, j], [a[p, j], a[j, j]])
        with c.loop(p, n) as j, c.loop(0, p, dense=True) as k:
            c.accumulate(a[p, j], f"{damping}{a[p, k]} * {a[k, j]}")


def recurrence(c: Case) -> None:
    """Uniform dependences: wavefronts, batches of solves, and chains a period apart."""
    rank = c.rng.choice([1, 2, 2, 2, 3])
    a, b, reach = c.array(rank), c.array(rank), c.rng.choice([1, 1, 2, 5])
    axes = [c.chance(0.7) for _ in range(rank)]
    with nest(c, [(reach, c.size(rank)) for _ in axes]) as at:
        operands = [
            a[tuple(i + moves * c.rng.choice([-reach, -reach, 0, 1]) for i, moves in zip(at, axes))]
            for _ in range(c.rng.randint(1, 3))
        ]
        c.assign(a[at], [*operands, b[at]])
        if c.chance(0.3):
            c.assign(b[tuple(i + c.rng.randint(-1, 1) for i in at)], [a[at]])


def fold(c: Case, x: str, at: Index) -> str:
    """Emits one reduction of `x`, and returns something to read its partial results by."""
    kind = c.pick("sum", "sum", "sum", "extreme", "location", "count", "bits", "product")
    if kind in ("count", "bits"):
        s, k = c.scalar(c.pick("unsigned", "uint8_t", "uint64_t")), c.constant()
        forms = [f"{s}++;", f"{s} += {at};"]
        if kind == "bits":
            forms = [
                f"{s} {c.pick('^', '|', '&')}= {at} * 37u;",
                f"{s} = 1;",
                f"{s} = {s} * 31 + 1;",
            ]
        c.emit(f"if ({x} > {k}) {c.pick(*forms)}", optional=True)
        return c.constant()
    if kind == "sum" and (c.type in SIGNED or c.chance(0.2)):
        wide = "double" if c.floating else "long" if c.type in SIGNED else "uint64_t"
        c.emit(f"{c.scalar(wide)} += {c.term(x)};", optional=True)
        return c.constant()
    s, test = c.scalar(), c.pick("<", ">", "<=", ">=")
    if kind == "location":
        c.emit(f"if ({x} {test} {s}) {{ {s} = {x}; {c.scalar('long')} = {at}; }}", optional=True)
    elif kind == "extreme":
        forms = [f"if ({x} {test} {s}) {s} = {x};", f"{s} = {s} {test} {x} ? {s} : {x};"]
        c.emit(c.pick(*forms, *[f"{s} = fmax({s}, {x});"] * c.floating), optional=True)
    elif kind == "product" and c.type not in SIGNED:
        c.emit(f"{s} *= {f'1 + {x} / 4096' if c.floating else f'{x} | 1'};", optional=True)
    else:
        c.accumulate(s, c.term(x))
    return s


def reduction(c: Case) -> None:
    """Reductions and ordered sums, some of whose partial results are read."""
    rank = c.rng.randint(1, 2)
    a, b = c.array(rank), c.array(rank)
    with nest(c, [(0, c.size(rank)) for _ in range(rank)]) as at:
        for _ in range(c.rng.randint(1, 3)):
            with c.perhaps_guarded(b[at]):
                partial = fold(c, a[at], at[0])
        if c.chance(0.5):
            c.assign(b[at], [a[at], *[partial] * c.chance(0.25)])


def scalars(c: Case) -> None:
    """Temporaries, last values, wrap-around variables and induction variables."""
    n, a, b = c.size(1), c.array(1), c.array(1)
    t, u, k = c.scalar(live=c.chance(0.7)), c.scalar(), c.scalar("int")
    c.emit(f"{k} = 0;")
    with c.loop(0, n) as i:
        cursor = Index(k, 0, 3 * n.high + 3)
        target = b[cursor if c.chance(0.4) else i]
        statements = [(t, [a[i]]), (u, [t, a[i + 1]]), (target, [t, u])]
        for left, operands in c.rng.sample(statements, 3) if c.chance(0.3) else statements:
            with c.perhaps_guarded(a[i], 0.2):
                c.assign(left, operands)
        with c.perhaps_guarded(a[i], 0.3):
            c.emit(f"{k} += {c.rng.randint(1, 3)};", optional=True)


def scratch(c: Case) -> None:
    """A work array for each iteration, which may or may not be filled before it is read."""
    n, m, a, b = c.size(2), c.size(2), c.array(2), c.array(2)
    home = c.pick("outside", "outside", "inside", "variable", "heap")
    work = c.array(1) if home == "outside" else Array("work", c.type, [1], c.rng)
    with c.loop(0, n) as i:
        if home == "heap":
            c.emit(f"{c.type} *work = calloc({m + 1}, sizeof *work);")
        elif home == "inside":
            c.emit(f"{c.type} work[{m.high + 1}] = {{0}};")
        elif home == "variable":
            c.emit(f"{c.type} work[{m + 1}];")
            c.emit("memset(work, 0, sizeof work);")
        with c.loop(int(c.chance(0.15)), m, dense=c.chance(0.8)) as j:
            with c.perhaps_guarded(a[i, j], 0.15):
                c.assign(work[j], [a[i, j]])
        with c.loop(0, m) as j:
            other = c.rng.choice([j, m - 1 - j, j // 2, j + 1])
            c.assign(b[i, j], [work[j], work[other]])
        if home == "heap":
            c.emit("free(work);")


def matrices(c: Case) -> None:
    """A work matrix, which is filled by rows, by one flat sweep, or but for its edges."""
    n, rows, columns = c.size(3), c.size(3), c.size(3)
    fill = c.pick("rows", "edges", "loop", "loop", "total", "call")
    is_flat = fill not in ("rows", "edges")
    a, b = c.array(1), c.array(1)
    work = c.array(1, c.rng.choice([Array, Global])) if is_flat else c.array(2)
    size = Index(f"{rows} * {columns}", 0, rows.high * columns.high)
    if fill == "total":
        size = c.unknown(size.high + c.rng.choice([0, 0, 0, 1, columns.high]))

    def at(j: Index, k: Index) -> str:
        if not is_flat:
            return work[j, k]
        return work[Index(f"{j.factor()} * {columns} + {k}", 0, j.high * columns.high + k.high)]

    with c.loop(0, n) as i:
        if fill == "call":
            work.cover(size)
            c.emit(f"memset(&{work[0]}, 0, {size} * sizeof {work[0]});")
        elif is_flat:
            with c.loop(0, size, dense=c.chance(0.9)) as k:
                c.assign(work[k], [a[i + k], *[work[k]] * c.chance(0.2)])
        else:
            with nest(c, [(int(fill == "edges"), rows), (int(fill == "edges"), columns)]) as jk:
                c.assign(work[jk], [a[i + jk[1]]])
        with nest(c, [(1, rows), (1, columns)], dense=c.chance(0.8)) as (j, k):
            c.assign(at(j, k), [at(j - 1, k), at(j, k - 1), at(j, k)])
        if not is_flat and c.chance(0.2):
            c.assign(work[0, c.rng.choice([index(0), i])], [b[i]])
        c.assign(b[i], [at(index(rows.high // 2), index(columns.high // 2))])


def indirect(c: Case) -> None:
    """Gathers, scatters, histograms and compressed rows."""
    n, a, b = c.size(1), c.array(1), c.array(1)
    with c.loop(0, n) as i:
        limit = c.rng.choice([3, 40, 4 * n.high + 1])
        anywhere = c.table("draws", limit, i)
        kind = c.pick("gather", "permute", "scatter", "histogram", "rows", "edges")
        if kind == "gather":
            c.assign(b[i], [(b if c.chance(0.2) else a)[anywhere]])
        elif kind == "permute":
            once = c.table("permutation", i.high + 1, i)
            c.assign(b[once], [a[i], b[once]])
        elif kind == "scatter":
            with c.perhaps_guarded(a[i]):
                c.assign(b[anywhere], [a[i], *[b[anywhere]] * c.chance(0.5)])
        elif kind == "rows":
            with c.loop(*c.row(n, i), dense=True) as e:
                c.accumulate(b[i], c.term(a[c.table("draws", limit, e)]))
        else:
            c.accumulate(b[anywhere], c.term(a[i]))
            if kind == "edges":
                c.accumulate(b[anywhere + 1], c.term(a[i]))


def last_store(c: Case) -> None:
    """Several iterations store to one element, and the last must win."""
    rank = c.rng.randint(1, 2)
    a, b = c.array(rank), c.array(1)
    with nest(c, [(0, c.size(rank)) for _ in range(rank)]) as at:
        i, j, k = at[0], at[-1], c.rng.randint(2, 9)
        narrow = Index(f"(uint8_t)({i * k + 200})", 0, 255)
        for _ in range(c.rng.randint(1, 2)):
            with c.perhaps_guarded(a[at], 0.4):
                target = c.rng.choice([i // k, i % k, index(k), i + j, j, i + k, i, narrow])
                c.assign(b[target], [a[at]])


def branches(c: Case) -> None:
    """Conditionals, guarded divisions, and inner loops that end when the data says so."""
    rank = c.rng.randint(1, 2)
    a, b, out = c.array(rank), c.array(rank), c.array(rank)
    with nest(c, [(0, c.size(rank)) for _ in range(rank)]) as at:
        x, y = a[at], b[at]
        c.emit(f"{c.type} v = {x};")
        with c.block(f"if ({c.condition(y)})"):
            c.assign(c.pick("v", out[at]), ["v", y])
            with c.perhaps_guarded(x):
                c.emit(f"v = {y} != 0 ? {x} / {y} : 1;", optional=True)
        with c.block("else"), c.perhaps_guarded(x, 0.5):
            c.assign(c.pick("v", y), [y])
        if c.chance(0.4):
            with c.block(f"for (int k = 0; k < {c.rng.randint(1, 12)}; k++)"):
                c.emit(f"if (v < {c.constant()}) {c.pick('break', 'continue')};", optional=True)
                c.assign("v", ["v", y])
        if c.chance(0.2):
            with c.block(f"switch ({at[-1]} % 4)"):
                c.emit(f"case 0: v = {c.value([x])};")
                c.emit(f"case 2: v = {c.value(['v'])}; break;")
        if c.chance(0.1):
            c.emit(f"if ({c.condition('v')}) {c.pick('break', 'return')};", optional=True)
        with c.perhaps_guarded("v"):
            c.assign(out[at], ["v"])


def pointers(c: Case) -> None:
    """Loops that walk pointers, or hand them to a function."""
    n, a, b, step = c.size(1), c.array(1, Array), c.array(1, Array), c.rng.randint(1, 2)
    last_a, last_b = a[n * step + 2], b[n + 2]
    c.emit(f"{c.type} *from = {a.name}, *to = {b.name}, *end = {b.name} + {n};")
    store = c.name("store") + "$"
    body = f"*to = {c.value(['from[0]', f'from[{c.rng.randint(0, 2)}]'])};"
    c.declarations.append(f"static void {store}({c.type} *to, const {c.type} *from) {{ {body} }}")
    with c.block(c.pick("while (to < end)", "while (to != end)", f"for (long k = {n}; k--;)")):
        c.emit(c.pick(body, f"{store}(to, from);", f"{store}(to + 1, {c.pick('from', 'to')});"))
        c.emit(f"to++, from += {step};")
    c.emit(f"hash_bits(from - {a.name}), hash_bits(end - to);")
    c.assign(last_a, [last_b])


def pipeline(c: Case) -> None:
    """Loops that share data in different distributions, with serial code between them."""
    n, arrays, s = c.size(2), [c.array(2) for _ in range(3)], c.scalar()
    with c.loop(0, c.rng.randint(1, 5)) as t:
        for _ in range(c.rng.randint(2, 4)):
            to, of = c.rng.sample(arrays, 2)
            with nest(c, [(0, n), (0, n)]) as (i, j):
                x = of[c.rng.choice([(i, j), (i, j), (j, i), (n - 1 - i, j), (t, j), (i + 1, j)])]
                if c.chance(0.2):
                    c.accumulate(s, f"{x} / 64")
                else:
                    c.assign(to[c.rng.choice([(i, j), (i, j), (j, i)])], [x, *[s] * c.chance(0.3)])
            spot = to[c.rng.randint(0, n.high), t]
            if c.chance(0.3):
                c.assign(*c.rng.choice([(s, [spot]), (spot, [s])]))
            elif c.chance(0.2):
                c.emit(c.pick(f"hash_real({spot});", f"if ({c.condition(spot)}) break;"), True)


def cycles(c: Case) -> None:
    """One loop whose statements depend on each other, often at distances known only at run time."""
    n, arrays = c.size(1), [c.array(1) for _ in range(c.rng.randint(1, 4))]
    k = c.unknown(c.rng.choice([0, 1, 3, 70, n.high // 2, n.high]))
    with c.loop(1, n, dense=c.chance(0.7)) as i:
        odd = [i + 1, i + 1, i + 5, i - 1, i + k, k, index(0), n - 1 - i, i * 2, i // 2]
        for _ in range(c.rng.randint(1, 4)):
            target, *operands = (
                c.rng.choice(arrays)[c.rng.choice(odd) if c.chance(wild) else i]
                for wild in (0.15, 0.5, 0.2)
            )
            with c.perhaps_guarded(operands[0], 0.15):
                c.assign(target, operands)


def carried(c: Case) -> None:
    """A cheap recurrence beside costlier work: seeds, positions, prefix sums, best indices."""
    n, a, b, out = c.size(1), c.array(1), c.array(1), c.array(1)
    s, older, seed = c.scalar(), c.scalar(), c.scalar(c.pick(*UNSIGNED))
    best = Index(c.scalar(c.pick("int", "long", "size_t")), 0, n.high + 1)
    with c.loop(1, n, dense=c.chance(0.7)) as i:
        test, k = f"{a[i]} {c.pick('<', '>', '<=', '>=')} {a[best]}", c.constant()
        sums = [f"{s} += {k};", f"{s} += {a[i]};", f"{s} = {s} * {k} + {a[i]};"]
        sums += [f"{b[i]} = {b[i - 1]} + {a[i]};", f"{b[i]} = {b[i - 1]} * {k} + {a[i]};"]
        steps = [
            f"{seed} = {seed} * 1103515245u + {c.pick('12345', i.text)};",
            f"{seed} ^= {seed} << 5, {seed} ^= {seed} >> 3;",
            f"{older} = {s}, {s} = {a[i]};",
            f"if ({test}) {best} = {i};",
            f"{best} = {test} ? {i} : {best};",
            f'if ({i} % 256 == 0) printf("%d ", (int){i});',
            f"assert({i} < {n});",
            *sums * (c.type not in SIGNED),
        ]
        reads = [s, older, b[i], f"({c.type})({seed} % 8)", a[best]]
        for step in c.rng.sample([*c.rng.sample(steps, c.rng.randint(1, 2)), ""], 2):
            with c.perhaps_guarded(a[i], 0.15):
                c.emit(step, True) if step else c.assign(out[i], c.rng.sample(reads, 2))
        c.assign(c.array(1)[i], [c.call(a[i]), *c.rng.sample(reads, c.rng.randint(0, 2))])


def packed(c: Case) -> None:
    """Cursors that run on from row to row, and lists that each row builds for itself."""
    n, a, out, work = c.size(2), c.array(2), c.array(1), c.array(1)
    k, restarts = Index(c.scalar("int"), 0, (n.high + 1) ** 2), c.chance(0.5)
    c.emit(f"{k} = 0;")
    with c.loop(0, n) as i:
        if restarts:
            c.emit(f"{k} = 0;", optional=True)
        with c.loop(0, c.rng.choice([n, i + 1])) as j, c.perhaps_guarded(a[i, j], 0.5):
            c.assign(work[Index(f"{k}++", 0, k.high)], [a[i, j]])
        if restarts:
            with c.block(f"while ({k} > {c.pick('0', '0', '0', '1')})"):
                c.emit(f"{k}--;")
                c.accumulate(out[i], c.term(work[k]))


def conversions(c: Case) -> None:
    """Arithmetic that mixes element types, on inputs that stay small."""
    rank, types = c.rng.randint(1, 2), [*FLOATING, *SIGNED, *UNSIGNED]
    inputs = [c.array(rank, element=c.pick(*types)) for _ in range(3)]
    with nest(c, [(0, c.size(rank)) for _ in range(rank)]) as at:

        def integer(depth: int) -> str:
            """Within -255..255."""
            if depth == 0:
                x = c.rng.choice(inputs)[at]
                return c.pick(f"(int)({x} * 7)", f"({x} > 0)", f"(short){x}", f"(uint8_t){at[-1]}")
            x, y = integer(depth - 1), integer(depth - 1)
            forms = [f"{x} * {y}", f"{x} - {y}", f"{x} / ({y} | 1)", f"{x} % ({y} | 1)", f"~{x}"]
            forms += [f"{x} >> ({y} & 7)", f"(unsigned){x} << ({y} & 31)", f"{x} && !{y}"]
            forms += [f"(unsigned){x} < {y}", f"abs({x})", f"{x} < {y} ? {x} : 3u", f"{x} * 0.7f"]
            return f"({c.pick('signed char', 'uint8_t', '_Bool')})(long)({c.pick(*forms)})"

        for _ in range(c.rng.randint(1, 3)):
            out, x = c.array(rank, element=c.pick(*types)), c.rng.choice(inputs)[at]
            value = integer(c.rng.randint(0, 2))
            if out.type in FLOATING:
                value = c.pick(f"{x} * {value}", f"floor({x} * 3.5) / ({value} + 0.5f)", f"-{x}")
            with c.perhaps_guarded(x):
                c.emit(f"{out[at]} {c.pick('=', '=', '+=')} {value};", optional=True)
