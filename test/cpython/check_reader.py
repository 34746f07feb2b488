"""Run by each Python under test: holds the module of reader.c against that Python's own answers."""

import argparse
import dis
import os
import random
import sys
import threading
import types

import reader


def name_of(code):
    return getattr(code, "co_qualname", code.co_name).encode()


def all_code(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from all_code(constant)


def lines_of(code):
    """Each instruction's offset and line."""
    if hasattr(code, "co_lines"):
        ranges = code.co_lines()
    else:
        starts = [*dis.findlinestarts(code), (len(code.co_code), None)]
        ranges = [(start, end, line) for (start, line), (end, _) in zip(starts, starts[1:])]
    return [(at, line or 0) for start, end, line in ranges for at in range(start, end, 2)]


def check_lines():
    """On a real module, and on steps that are too long for one entry of a table."""
    draw = random.Random(1)
    gaps = ["\n" * draw.choice([1, 2, 3, 127, 128, 129, 300, 5000]) for _ in range(60)]
    leaps = "".join(f"while x:{gap} f({gap}{'x+' * draw.randrange(90)}x)\n" for gap in gaps)
    with open(argparse.__file__) as file:
        sources = [file.read(), leaps]
    for source in sources:
        for code in all_code(compile(source, "a/b.py", "exec")):
            for offset, line in lines_of(code):
                found = reader.describe(id(code), offset, False)
                assert found[:3] == (name_of(code)[-124:], b"a/b.py", line), (code, offset, found)


def check_names():
    class Text(str):
        pass

    code = compile("pass", "", "exec")
    names = ["a.py", "größe.py", "计算.py", "\u07ff\u0800\uffff\U00010000🐍.py", "caf\udce9.py"]
    for name in [*names, *map(Text, names)]:
        for safely in (False, True):
            renamed = code.replace(co_filename=name)
            assert reader.describe(id(renamed), -2, safely)[1] == os.fsencode(name), ascii(name)
    renamed = code.replace(co_filename="\ud800\0")
    assert reader.describe(id(renamed), -2, False)[1].decode() == "\ufffd\ufffd"
    renamed = code.replace(co_filename="/计算" * 500 + "/a.py")
    end = reader.describe(id(renamed), -2, False)[1].decode()
    assert len(end) > 200 and renamed.co_filename.endswith(end)


def check_fingerprints():
    """Equal fingerprints mean equal places, however alike the code is."""
    draw, places = random.Random(2), {}
    for _ in range(3000):
        steps = ["x = 1\n"] * 40
        steps[draw.randrange(40)] += "\n" * draw.randrange(3)
        source = "\n" * draw.randrange(3) + f"def f{draw.randrange(3)}():\n " + " ".join(steps)
        module = compile(source, f"/a/directory/{draw.randrange(3)}/of/scripts/a.py", "exec")
        code = list(all_code(module))[1]
        *place, fingerprint = reader.describe(id(code), len(code.co_code) - 2, False)
        assert places.setdefault(fingerprint, place) == place


def check_wrong_addresses():
    """A sample may meet these. Any answer will do, but no fault."""
    draw = random.Random(3)
    for _ in range(3000):
        junk = draw.choice([draw.randbytes(400), tuple(map(str, range(50))), [], sys])
        address = draw.choice([id(junk) + 8 * draw.randrange(8), draw.getrandbits(47), 1])
        reader.describe(address, draw.randrange(-4, 5000), True)


def compare():
    frame, expected = sys._getframe(1), []
    while frame:
        code = frame.f_code
        expected.append((name_of(code), os.fsencode(code.co_filename), frame.f_lineno))
        frame = frame.f_back
    for safely in (False, True):
        assert [place[:3] for place in reader.stack(safely)[1:]] == expected


def check_stacks():
    class Made:
        def __init__(self):
            compare()

    def inner():
        try:
            yield compare()
        except KeyError:
            yield compare()

    def outer():
        yield from inner()

    async def wait(depth):
        return await wait(depth - 1) if depth else compare()

    def deep(depth):
        return deep(depth - 1) if depth else compare()

    for _ in range(100):  # Python rewrites instructions that have run often
        Made()
        sorted([1], key=lambda _: [compare() for _ in range(1)])
        generator = outer()
        next(generator)
        generator.throw(KeyError())
        list(wait(3).__await__())
    deep(400)


check_lines()
check_names()
check_fingerprints()
check_wrong_addresses()
check_stacks()
thread = threading.Thread(target=lambda: print(check_stacks() or "all agree"))
thread.start()
thread.join()
