"""Reads rules.txt, whose opening comment describes it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from header import Function

CLAUSE = re.compile(r"^    (on|before|after|failed|empty|moves|trait|quick|whole) +", re.MULTILINE)


TRAITS = [
    line.split()
    for line in (Path(__file__).parent.parent / "traits.txt").read_text().splitlines()
    if line[:1].isupper()
]
CATEGORY_TRAITS = {
    "COLLECTIVE": ["COLLECTIVE", "BLOCKING"],
    "COLLECTIVE_START": ["COLLECTIVE"],
    "WAIT": ["BLOCKING"],
    "POLL": ["POLL"],
}


@dataclass(frozen=True)
class Rule:
    category: str
    parameters: tuple[str, ...]
    clauses: tuple[tuple[str, str], ...]

    def texts(self, clause: str) -> list[str]:
        return [text for name, text in self.clauses if name == clause]

    def adding(self, clause: str, text: str) -> Rule:
        return replace(self, clauses=(*self.clauses, (clause, text)))

    def names(self, function: Function) -> dict[int, str]:
        """The named parameters, by position."""
        given = list(self.parameters)
        if "..." in given:
            gap = given.index("...")
            given[gap : gap + 1] = ["_"] * (len(function.types) - len(given) + 1)
        if len(given) > len(function.types):
            raise ValueError(f"MPI_{function.name} has fewer parameters than its rule")
        named = {position: name for position, name in enumerate(given) if name != "_"}
        if function.makes_request:
            named[len(function.types) - 1] = "request"
        return named


def collective_forms(name: str, rule: Rule) -> dict[str, Rule]:
    (volume,) = rule.texts("moves")
    blocking = rule.adding("after", f"rs_collective_done(call, {volume})")
    if name != "Barrier":
        blocking = blocking.adding("before", "rs_sync_collective(call, comm)")
    posted = f"rs_collective_posted(call, {volume}, {{}}, *request)"
    return {
        name: blocking,
        f"I{name.lower()}": replace(rule, category="COLLECTIVE_START").adding(
            "after", posted.format(0)
        ),
        f"{name}_init": replace(rule, category="OTHER").adding(
            "after", posted.format("RS_PERSISTENT")
        ),
    }


def parse(text: str) -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    uncommented = re.sub(r"^#.*\n", "", text, flags=re.MULTILINE)
    for entry in re.split(r"^(?=[A-Z])", uncommented, flags=re.MULTILINE)[1:]:
        head, *parts = (" ".join(part.split()) for part in CLAUSE.split(entry))
        subjects, parameters = head.rstrip(")").split("(")
        category, *names = subjects.split()
        rule = Rule(
            category,
            tuple(parameters.replace(",", " ").split()),
            tuple(zip(parts[::2], parts[1::2])),
        )
        for name in names:
            rules.update(collective_forms(name, rule) if rule.texts("moves") else {name: rule})
    return rules


def rule_for(function: Function, rules: dict[str, Rule]) -> Rule | None:
    """Every new request overwrites what its handle stood for, even where no rule says more."""
    rule = rules.get(function.family) or rules.get(function.family.removeprefix("X_"))
    if not function.makes_request or (rule and "*request" in "".join(rule.texts("after"))):
        return rule
    return (rule or Rule("OTHER", (), ())).adding("after", "rs_request_forget((rs_word)*request)")


def category_of(function: Function, rule: Rule | None) -> str:
    if rule:
        return rule.category
    if re.match(r"Win_(lock|unlock|flush|sync|start|complete|post|wait)", function.name):
        return "ONE_SIDED"
    if re.match(r"File_(delete|sync|seek|preallocate|set_size|set_view|get_size)", function.name):
        return "FILE"
    return "OTHER"


def meaning(function: Function, rule: Rule | None) -> str:
    """The members of struct rs_function that say what it is."""
    category = category_of(function, rule)
    name = function.family.removeprefix("X_")
    traits = {"MPI", *CATEGORY_TRAITS.get(category, [])}
    traits |= {trait for trait, *names in TRAITS if any(fnmatchcase(name, each) for each in names)}
    return (
        f".activity = RS_ACTIVITY_{'IO' if category == 'FILE' else 'MPI'},"
        f" .category = RS_CATEGORY_{category},"
        f" .traits = {' | '.join(f'RS_TRAIT_{trait}' for trait in sorted(traits))}"
    )
