"""The text of the Fortran entry points, which leave every conversion to MPI's own bindings."""

from __future__ import annotations

from c_entries import exported, invocation, passed_on, signature
from header import Function

# C programs use mpi_send and MPI_SEND for functions of their own, so references.c binds those.
SUFFIXES = ("_", "_cptr_", "_f08_", "_f08ts_", "_f08_large_", "_f08ts_large_")


def argument_count(function: Function) -> int:
    """At least as many as Fortran passes: the error code, and a hidden length for each string."""
    return len(function.types) + 1 + sum("char" in kind.split() for kind in function.types)


def entry(function: Function, has_rule: bool, symbol: str) -> str:
    count = argument_count(function)
    counted_as = f"&rs_MPI_{function.name}"
    if has_rule:
        begin = f"bool noted = rs_note_begin({counted_as}, RS_CALLER);"
        end = f"if (RS_LIKELY(noted))\n        rs_note_end({counted_as});"
    else:
        begin = (
            "struct rs_plain_call call;\n"
            f"    rs_plain_enter_fortran(&call, {counted_as}, RS_CALLER, rs_stack_pointer());"
        )
        end = "rs_plain_leave(&call);"
    return f"""
static RS_WRAPPER rs_word wrap_{symbol}({signature(count)})
{{
    static rs_any_function known;
    rs_any_function real = rs_mpi_resolve(&known, "{symbol}");
    {begin}
    rs_word result = {invocation("real", passed_on(function, count, "Fortran"))};
    {end}
    return result;
}}
{exported(symbol, f"wrap_{symbol}")}"""


def entries(function: Function, has_rule: bool, available: set[str]) -> str:
    text = ""
    for suffix in SUFFIXES:
        symbol = f"{function.symbol.lower()}{suffix}"
        if symbol in available:
            text += entry(function, has_rule, symbol)
            if f"{symbol}_" in available:
                text += exported(f"{symbol}_", f"wrap_{symbol}")
    return text
