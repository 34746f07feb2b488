"""The text of the C entry points. See call.h for the order of a wrapper's steps."""

from __future__ import annotations

from header import Function
from rules import Rule

LIFECYCLE_ARGUMENTS = 6
REPLACEABLE = ("status", "statuses")
REPEATED = ("dest", "type")


def words(count: int) -> list[str]:
    return [f"a{position}" for position in range(count)]


def signature(count: int) -> str:
    return ", ".join(f"rs_word {word}" for word in words(count)) or "void"


def invocation(target: str, arguments: list[str]) -> str:
    types = ", ".join(["rs_word"] * len(arguments)) or "void"
    return f"((rs_word (*)({types})){target})({', '.join(arguments)})"


def exported(symbol: str, definition: str) -> str:
    """Weak, so that a program with a definition of its own still links with librankscope.a."""
    return (
        f'extern __typeof__({definition}) export_{symbol} __asm__("{symbol}") RS_EXPORT\n'
        f'    __attribute__((weak, alias("{definition}")));\n'
    )


def passed_on(function: Function, count: int, language: str) -> list[str]:
    """The arguments that a wrapper without a rule gives MPI."""
    arguments = words(count)
    if function.name in ("Comm_create_keyval", "Keyval_create"):
        is_fortran = int(language == "Fortran")
        arguments[1] = f"rs_watch_delete_callback(a1, {is_fortran}, RS_CALLER.address)"
    return arguments


def plain(function: Function) -> str:
    name, count = function.name, len(function.types)
    return f"""
static RS_WRAPPER rs_word wrap_{name}({signature(count)})
{{
    struct rs_plain_call call;
    rs_any_function real = rs_plain_enter(&call, &rs_MPI_{name}, RS_CALLER, rs_stack_pointer());
    rs_word result = {invocation("real", passed_on(function, count, "C"))};
    rs_plain_leave(&call);
    return result;
}}
{exported(function.symbol, f"wrap_{name}")}"""


def forwarding(function: Function) -> list[str]:
    real = invocation("route.real", words(len(function.types)))
    if not function.makes_request:
        return [f"    return {real};"]
    return [
        f"    rs_word result = {real};",
        "    if ((int)result == MPI_SUCCESS && rs_mpi_is_live())",
        f"        rs_request_forget((rs_word)*(MPI_Request *)a{len(function.types) - 1});",
        "    return result;",
    ]


def subjects(rule: Rule) -> list[tuple[str, str]]:
    """The handle that the call acts on, if any, and the rank that it addresses there."""
    return [(named[0], (*named, "MPI_PROC_NULL")[1]) for named in map(str.split, rule.texts("on"))]


def parameters(function: Function, rule: Rule) -> list[str]:
    return [
        f"{function.types[position]} {name} = ({function.types[position]})a{position};"
        for position, name in rule.names(function).items()
    ]


def preparation(function: Function, rule: Rule, way: str) -> list[str]:
    lines = [
        "struct rs_mpi_call this_call, *const call = &this_call;",
        f"rs_mpi_begin(call, route.site, {traits(rule)}, {way});",
    ]
    if "status" in rule.parameters:
        lines += ["MPI_Status spare;", "rs_need_status(&status, &spare);"]
    for handle, rank in subjects(rule):
        lines.append(f"rs_on(call, RS_{handle.upper()}_HANDLE, (rs_word){handle}, {rank});")
    if way == "RS_QUICK":
        lines.append(f"rs_mpi_offer_stamp(call, &rs_MPI_{function.name}, {len(subjects(rule))});")
    return lines + [f"{text};" for text in rule.texts("before")]


def measurement(function: Function, rule: Rule, timed: str) -> list[str]:
    arguments = words(len(function.types))
    for position, name in rule.names(function).items():
        if name in REPLACEABLE:
            arguments[position] = f"(rs_word){name}"
    real = f"int error = (int){invocation('route.real', arguments)};"
    after = ["rs_mpi_settle(call);"] if rule.texts("on") else []
    after += [f"{text};" for text in rule.texts("after")]
    failed = [f"{text};" for text in rule.texts("failed")]
    outcome = ["if (RS_LIKELY(error == MPI_SUCCESS)) {", *after, "} else {", *failed, "}"]
    if rule.category != "POLL":
        steps = ["rs_mpi_enter(call);", real, "rs_mpi_returned(call);", *outcome]
        return [*steps, "rs_mpi_end(call);", "return (rs_word)error;"]
    return [
        f"const bool timed = {timed};",
        "rs_mpi_enter_poll(call, timed);",
        real,
        "if (timed) rs_mpi_poll_returned(call);",
        f"if (RS_LIKELY(error == MPI_SUCCESS && ({rule.texts('empty')[0]}))) {{",
        "rs_mpi_end_poll(call, timed, true);",
        "return MPI_SUCCESS;",
        "}",
        *outcome,
        "rs_mpi_end_poll(call, timed, false);",
        "return (rs_word)error;",
    ]


def traits(rule: Rule | None) -> str:
    return " | ".join(rule.texts("trait") if rule else []) or "0"


def definition(name: str, count: int, lines: list[str]) -> str:
    body = "\n    ".join(lines)
    return (
        f"\nstatic RS_NOINLINE RS_WRAPPER rs_word {name}({signature(count)})\n{{\n    {body}\n}}\n"
    )


def general_body(function: Function, rule: Rule, caller: str) -> list[str]:
    return [
        f"struct rs_route route = rs_mpi_route(&rs_MPI_{function.name}, {caller});",
        "if (!route.site) {",
        *forwarding(function),
        "}",
        *parameters(function, rule),
        *preparation(function, rule, "RS_GENERAL"),
        *measurement(function, rule, timed="!route.site->polls_to_skip"),
    ]


def handing_on(function: Function, wrapper: str) -> str:
    return f"return {wrapper}_{function.name}({', '.join(words(len(function.types)))});"


def quick_body(function: Function, rule: Rule) -> list[str]:
    return [
        f"struct rs_route route = rs_mpi_route_quickly(&rs_MPI_{function.name}, rs_gate.caller);",
        f"if (RS_UNLIKELY(!route.site)) {handing_on(function, 'general')}",
        *parameters(function, rule),
        *preparation(function, rule, "RS_QUICK"),
        *measurement(function, rule, "!route.site->polls_to_skip || rs_observed.calls"),
    ]


def repeated_body(function: Function, rule: Rule, in_binding: bool) -> list[str]:
    """Nothing is called before MPI, so that the arguments stay where they are."""
    own = f"&rs_MPI_{function.name}"
    if in_binding:
        way, route = "RS_REPEATED_IN_BINDING", "rs_mpi_route_note_to"
        site = f"rs_mpi_stamped_site_of_note({own})"
        otherwise = [handing_on(function, "quick")]
    else:
        way, route = "RS_REPEATED", "rs_mpi_route_to"
        site = f"rs_mpi_stamped_site({own}, RS_CALLER)"
        otherwise = [
            "rs_gate.caller = RS_CALLER;",
            f"if (rs_gate.noted) {handing_on(function, 'noted')}",
            handing_on(function, "quick"),
        ]
    conditions = ["site"]
    conditions += [
        f"rs_memo_aim(rs_self, site, RS_{on.upper()}_HANDLE, (rs_word){on}, {rank})"
        for on, rank in subjects(rule)
    ]
    conditions += [
        f"rs_memo_aim_{name}(rs_self, site, {name})" for name in REPEATED if name in rule.parameters
    ]
    if rule.category == "POLL":
        conditions.append("site->polls_to_skip")
    return [
        *parameters(function, rule),
        f"struct rs_site *site = {site};",
        f"if (RS_UNLIKELY(!({' && '.join(conditions)}))) {{",
        *otherwise,
        "}",
        f"struct rs_route route = {route}({own}, site);",
        *preparation(function, rule, way),
        *measurement(function, rule, "false"),
    ]


def every_way(function: Function, rule: Rule) -> str:
    """Each wrapper hands the calls that it cannot take to one above it."""
    bodies = {
        "general": general_body(function, rule, "rs_gate.caller"),
        "quick": quick_body(function, rule),
        "noted": repeated_body(function, rule, in_binding=True),
        "wrap": repeated_body(function, rule, in_binding=False),
    }
    count = len(function.types)
    return "".join(definition(f"{way}_{function.name}", count, bodies[way]) for way in bodies)


def ruled(function: Function, rule: Rule) -> str:
    name, count = function.name, len(function.types)
    bare = ["rs_gate.by_pmpi = true;"]
    if rule.texts("whole"):
        count = LIFECYCLE_ARGUMENTS
        arguments = f"(rs_word[]){{{', '.join(words(count))}}}"
        whole = f"return {rule.texts('whole')[0]}(&rs_MPI_{name}, RS_CALLER, {arguments});"
        text = definition(f"wrap_{name}", count, [whole])
    elif name in rule.texts("quick"):
        text = every_way(function, rule)
        bare.append("rs_gate.caller = RS_CALLER;")
    else:
        text = definition(f"wrap_{name}", count, general_body(function, rule, "RS_CALLER"))
    first = "noted" if name in rule.texts("quick") else "wrap"
    bare.append(f"return {first}_{name}({', '.join(words(count))});")
    text += definition(f"bare_{name}", count, bare)
    return (
        text
        + exported(function.symbol, f"wrap_{name}")
        + exported(f"P{function.symbol}", f"bare_{name}")
    )
