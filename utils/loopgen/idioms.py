"""Kernels that vary the C rather than the dependences: library calls, calls, jumps and pragmas."""

from contextlib import nullcontext

from .algorithms import time_loop
from .arrays import Array
from .case import Case
from .index import Index


def library(c: Case) -> None:
    """The parts of libc and libm that a split loop may call, with errno and exception flags."""
    n, m = c.size(2), c.size(2)
    a, b = c.array(2, Array), c.array(2, Array)
    out, real = c.array(1, element="uint64_t"), c.array(1, element="double")
    c.emit("errno = 0, feclearexcept(FE_ALL_EXCEPT);")
    with c.loop(0, n) as i:
        size, x = f"{m.factor()} * sizeof({c.type})", f"(double){a[i, 0]}"
        to, of = (f"&{array[i + c.rng.choice([0, 0, 0, 1]), 0]}" for array in (b, a))
        a.cover(i + 1, m + 1)
        b.cover(i + 1, m + 1)
        calls = [
            f"memmove({to}, {of}, {size});",
            f"memmove(&{b[i, 1]}, &{b[i, 0]}, {size});",
            f"memset({to}, 0, {size});",
            f"{out[i]} += !memcmp({of}, &{a[0, 0]}, sizeof({c.type}));",
            f"{{ unsigned seed = {i}; {out[i]} += rand_r(&seed) % 9; }}",
            f"{out[i]} += __builtin_popcountl({out[i]}) + labs((long){i} - 9);",
            f"{real[i]} = {c.pick('log', 'sqrt', 'acos', 'exp', 'tanh', 'cbrt')}({x} * 700);",
            f"{real[i]} = {c.pick('pow', 'fmod', 'atan2', 'hypot')}({x}, {real[i]});",
            f"{{ double whole, part = modf({x} * 9, &whole); {real[i]} = whole / part; }}",
            f"{{ int e; double f = frexp({x}, &e); {real[i]} = ldexp(f, e / 2); }}",
            f"{real[i]} = cimag(cexp({x} * I) / ({real[i]} + 2 * I));",
            f'if ({i} % 16 == 0) printf("%d:%d ", (int){i}, {x} > 0);',
        ]
        for call in c.rng.sample(calls, c.rng.randint(1, 3)):
            with c.perhaps_guarded(a[i, 1]):
                c.emit(call, optional=True)
    c.emit("hash_bits(errno), hash_bits(fetestexcept(FE_DIVBYZERO | FE_OVERFLOW));")


def calls(c: Case) -> None:
    """Output parameters, structs by value, function pointers, row functions and allocations."""
    n, m, a, b = c.size(2), c.size(2), c.array(2, Array), c.array(2, Array)
    type, pair, one, other = c.type, f"struct {c.name('pair')}$", c.name("f"), c.name("f")
    row, part = c.name("row"), c.name("part")
    failure = c.pick("abort();", "exit(1);", "return;", "{ *to = 0; return; }")
    c.declarations += [
        f"{pair} {{ {type} u, v; }};",
        *(f"static {type} {f}$({type} x) {{ return {c.value(['x'])}; }}" for f in (one, other)),
        f"static {pair} {part}$({pair} p, {type} *rest) {{",
        f"    *rest = {c.value(['p.u'])}; return ({pair}){{p.v, {c.value(['p.u', 'p.v'])}}}; }}",
        f"static void {row}$({type} *to, const {type} *from, long n, {type} (*f)({type})) {{",
        f"    {type} *work = {c.pick('calloc(n + 1, sizeof *work)', 'malloc(8 * n + 8)')};",
        f"    {c.pick('', f'if (!work) {failure}')}",
        "    for (long k = 0; k < n; k++) work[k] = f(from[k]);",
        "    for (long k = 0; k < n; k++) to[k] = work[n - 1 - k];",
        "    free(work); }",
    ]
    c.parameters[f"{type} (*f)({type})"] = f"opaque({c.rng.randint(0, 1)}) ? {one}$ : {other}$"
    with c.loop(0, n) as i:
        if c.chance(0.6):
            source = c.rng.choice([a, a, a, b])
            source.cover(i + 1, m)
            b.cover(i, m)
            of = source[i + c.rng.choice([0, 0, 1]), 0]
            c.emit(f"{row}$(&{b[i, 0]}, &{of}, {m}, {c.pick('f', one + '$')});", optional=True)
        with c.loop(0, m) as j:
            rest = c.rng.choice([b[i, j], b[i, j], b[i, 0], c.scalar()])
            c.emit(f"{pair} p = {part}$(({pair}){{{a[i, j]}, f({b[i, j]})}}, &{rest});")
            c.assign(a[i, j], ["p.u", "p.v"])


def strings(c: Case) -> None:
    """String functions on the rows of one array, which now and then reach into another row."""
    n, width = c.size(1), c.rng.choice([8, 8, 13])
    text, out = c.array(1, Array, "uint8_t"), c.array(1, element="uint64_t")
    text.cover((n + 3) * width)
    with c.loop(0, n + 3, dense=True) as i:
        c.emit(f"{text[i * width + c.rng.randint(3, width - 1)]} = 0;")
    with c.loop(0, n) as i:
        own, other = (f"(char *)&{text[(i + k) * width]}" for k in (0, c.rng.choice([0, 0, 1])))
        c.emit('char word[40] = "\\1\\2";')
        calls = [
            f"{c.pick('strcpy', 'strcat')}(word, {other});",
            f"strncpy({own}, word, 3);",
            f"{out[i]} += {c.pick('strspn', 'strcspn', '!strstr', '!strpbrk')}({other}, word);",
            f"{{ char *at = {c.pick('strchr', 'strrchr')}({own}, 3); if (at) *at = 4; }}",
            f"{out[i]} += strlen({other}) + strnlen(word, 5) + !memchr({own}, 7, {width});",
        ]
        for call in c.rng.sample(calls, c.rng.randint(1, 4)):
            c.emit(call, optional=True)


def chains(c: Case) -> None:
    """Walks along lists and trees, which may lead to what the loop writes."""
    n, m, type = c.size(2), c.size(2), c.type
    weights, out, node = c.array(1, Array), c.array(1, Array), f"struct {c.name('node')}$"
    walk, steps = c.name("walk") + "$", c.value(["at->key", "*at->weight"])
    c.declarations += [
        f"{node} {{ {type} key, sum, *weight; {node} *next, *other; }};",
        f"static {type} {walk}(const {node} *at, int turns) {{ return !at ? 0",
        f"    : ({steps}) / 2 + {walk}(turns & 1 ? at->next : at->other, turns / 2) / 2; }}",
    ]
    count = max(n.high, m.high) + 1
    pool = c.pick(f"static {node} pool[{count}];", f"{node} *pool = malloc(64 * {count});")
    c.locals.append(c.pick(pool, pool, pool, f"{node} pool[{count}];"))
    with c.block(f"for (int k = 0; k < {count}; k++)"):
        k = Index("k", 0, count - 1)
        target = c.rng.choice([weights[k]] * 6 + [out[k], "pool[k].sum"])
        links = f"k % 5 ? &pool[k - 1] : NULL, k ? &pool[{c.table('draws', count, k)} % k] : NULL"
        c.emit(f"pool[k] = ({node}){{{weights[k]}, 1, &{target}, {links}}};")
    with time_loop(c) if c.chance(0.2) else nullcontext(), c.loop(0, n) as i:
        start = f"&pool[{c.rng.choice([i, c.table('draws', count, i)])}]"
        target = c.pick(out[i], out[i], out[i], f"pool[{i}].sum", f"pool[{i}].key")
        if c.chance(0.35):
            c.assign(target, [f"{walk}({start}, {i})"])
        else:
            link = c.pick(
                "at->next", "at->other", f"at->key > {c.constant()} ? at->next : at->other"
            )
            with c.block(f"for ({node} *at = {start}; at; at = {link})"):
                operands = c.rng.sample(["at->key", "*at->weight", "at->sum"], 2)
                c.assign(c.pick(*[target] * 9, "at->sum"), [target, *operands])
    c.emit(f"for (int k = 0; k < {count}; k++) hash_real(pool[k].key), hash_real(pool[k].sum);")


def jumps(c: Case) -> None:
    """Forward gotos, `do` loops, searches and iterations that run until they converge."""
    n, m, a, out = c.size(2), c.size(2), c.array(2), c.array(2)
    skip, found = c.name("skip"), c.scalar("int")
    with c.loop(0, n) as i:
        c.emit(f"{c.type} v = {a[i, 0]};")
        c.emit("int k = 0;")
        k = Index("k", 0, m.high + 1)
        if c.chance(0.5):
            with c.block("do", f" while (++k < {m} && {c.condition('v')});"):
                c.assign("v", ["v", a[i, k]])
        else:
            c.emit(f"while (k < {m} && !({c.condition(a[i, k])})) k++;", optional=True)
        with c.loop(0, m) as j:
            c.emit(f"if ({c.condition(a[i, j])}) goto {skip};", optional=True)
            c.assign(out[i, c.rng.choice([j, j, k])], ["v", a[i, j]])
        c.emit(c.pick(f"{found} = k;", f"{found}++;", f"{found} = {i};"), optional=True)
        c.emit(f"{skip}:;")
        c.assign(out[i, k], ["v"])


def checks(c: Case) -> None:
    """Error exits and searches that depend on the data, and are taken late or never."""
    n, m, a, out, total = c.size(2), c.size(2), c.array(2), c.array(2), c.scalar()
    with c.loop(0, c.rng.choice([1, 1, 4]), dense=True), c.loop(0, n) as i:
        with c.loop(0, m) as j:
            limit = c.rng.choice([m.high + 1, 3000])
            slot = c.table("draws", limit, i * (m.high + 1) + j)
            test = c.pick(f"{slot} >= {limit - c.rng.randint(0, 1)}", f"{a[i, j]} > 0.9975")
            leave = c.pick(f"fail({i});", f"fail({slot});", "return;", "goto done;")
            statements = [
                f"if ({test}) {leave}",
                f"{out[i, j]} = {c.value([out[i, j], a[i, c.rng.choice([j, slot % (m + 1)])]])};",
                *[f"if ({a[i, j]} > {total}) {total} = {a[i, j]};"] * c.chance(0.4),
                *[f"{c.scalar('long')} = {j};"] * c.chance(0.3),
            ]
            for statement in c.rng.sample(statements, len(statements)):
                c.emit(statement, optional=True)
        if c.chance(0.3):
            c.emit(f'if ({i} % 16 == 0) printf("%d ", (int){i});', optional=True)
    c.emit("done:;")


def pragmas(c: Case) -> None:
    """True assertions of independence, on loops that could not be proved so."""
    n, a, out = c.size(1), c.array(1, Array, c.type), c.array(1, Array, c.type)
    work, t, count = c.name("work"), c.name("t"), c.name("count")
    c.locals.append(f"{c.type} {work}[4] = {{1, 2, 3, 4}}, {t} = 1; unsigned {count} = 5;")
    c.keep(count, "unsigned")
    keeps_last = c.chance(0.5)
    if keeps_last:
        c.keep(t, c.type)
    clauses = f"private({work}) {'last' * keeps_last}private({t}) reduction(+: {count})"
    c.emit(f"#pragma {c.pick('omp parallel for', 'parcc parallel')} {clauses}")
    i = Index("i", 0, n.high)
    with c.block(f"for (int i = 0; i < {n}; i++)"):
        once, slot = c.table("permutation", n.high + 1, i), c.table("draws", 4, i)
        c.emit(f"{work}[{slot}] = {c.value([a[i]])};")
        c.emit(f"{t} = {c.value([f'{work}[{slot}]'])};")
        c.assign(out[once], [t, out[once]])
        c.emit(f"{count} += {t} > {c.constant()};", optional=True)
