"""lme4's notation. formulaic parses it, once it has been told of the bars."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.types import Factor, Operator, Term
from formulaic.transforms import C, ContrastsRegistry
from formulaic.utils.code import sanitize_variable_names

from ctestlab.errors import InputError

EXAMPLE = "correct ~ frequency + (1 | person_id) + (1 | gap_id)"
_BRACKETS = f"Add each random effect in brackets of its own, as in {EXAMPLE}."
# R's names for what formulaic lacks.
FROM_R = {
    "factor": C,
    "relevel": lambda values, ref: C(values, ContrastsRegistry.treatment(base=ref)),
    "ifelse": np.where,
    "sqrt": np.sqrt,
    "log1p": np.log1p,
    "abs": np.abs,
    "TRUE": True,
    "FALSE": False,
}
_CONSTANTS = {"np", "contr", "Treatment", "Sum", "Helmert", "Diff", "Poly", "TRUE", "FALSE"}
# A name of R's with dots, outside quotes, that is no function and no part of np or contr.
_DOTTED = re.compile(
    r"""`.*?`|'.*?'|".*?"|(?<![\w.])(?!np\.|contr\.)([^\W\d]\w*\.[\w.]+)(?![\w.(])"""
)
_ONE = Term([Factor("1", eval_method="literal")])


@dataclass(frozen=True)
class Bar:
    """Correlated effects of some ``terms``, for each combination of the ``grouping`` columns."""

    terms: list[Term]
    grouping: list[str]


@dataclass(frozen=True)
class Formula:
    """A formula's parts. A nested grouping, or a double bar, has become several bars."""

    text: str
    response: Term
    fixed: list[Term]
    bars: list[Bar]

    @property
    def predictors(self) -> list[str]:
        """The columns behind the fixed terms and the random slopes."""
        return columns_of([*self.fixed, *(term for bar in self.bars for term in bar.terms)])

    @property
    def columns(self) -> list[str]:
        """Every column that the formula names."""
        groupings = [name for bar in self.bars for name in bar.grouping]
        return list(dict.fromkeys([*columns_of([self.response]), *self.predictors, *groupings]))


class _Operators(DefaultOperatorResolver):
    @property
    def operators(self) -> list[Operator]:
        def misplaced(*_: Any) -> None:
            raise InputError(_BRACKETS)

        bars = [Operator(bar, arity=2, precedence=-50, to_terms=misplaced) for bar in ("|", "||")]
        return [operator for operator in super().operators if operator.symbol != "|"] + bars


def read_formula(text: str) -> Formula:
    """Split a formula such as `EXAMPLE` into its response, fixed terms and random effects."""
    if not isinstance(text, str):
        raise InputError(f"The formula comes first, as text: fit_lltm({EXAMPLE!r}, data).")
    parser = DefaultFormulaParser(_Operators(), include_intercept=False)
    try:
        tree: Any = parser.get_ast(_as_python(text))
        if _symbol(tree) != "~" or len(tree.args) != 2 or len(tree.args[0].to_terms()) != 1:
            raise InputError(f"Write one response, a ~ and the terms, as in {EXAMPLE}.")
        if _symbol(tree.args[1]) in ("|", "||") and not text.rstrip().endswith(")"):
            raise InputError(_BRACKETS)  # or all that stands before the bar would be its slopes
        fixed, nodes = _sum(tree.args[1], allow_bars=True)
        bars = [bar for node in nodes for bar in _bars(node)]
        return Formula(" ".join(text.split()), next(iter(tree.args[0].to_terms())), fixed, bars)
    except KeyError:
        raise InputError(f"Name each term in place of the dot, as in {EXAMPLE}.") from None
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise InputError(f"Cannot read {text!r}: {reason}. Write it like {EXAMPLE}.") from None


def _as_python(text: str) -> str:
    # Inside I(), Python would take ^ for an exclusive or.
    text = text.replace("^", "**").replace("as.factor(", "factor(")
    return _DOTTED.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], text)


def columns_of(terms: Iterable[Term]) -> list[str]:
    """Return the columns that the terms need, as in ``log(letters)``, without the functions."""
    names: list[str] = []
    for factor in (factor for term in terms for factor in term.factors):
        if factor.eval_method is Factor.EvalMethod.LOOKUP:
            names.append(factor.expr)
        elif factor.eval_method is Factor.EvalMethod.PYTHON:
            quoted: dict[str, str] = {}
            nodes = list(ast.walk(ast.parse(sanitize_variable_names(factor.expr, {}, quoted))))
            called = [node.func for node in nodes if isinstance(node, ast.Call)]
            found = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
            names += [quoted.get(name, name) for name in found if name not in _CONSTANTS]
    return list(dict.fromkeys(names))


def _symbol(node: Any) -> str:
    return node.operator.symbol if hasattr(node, "operator") else ""


def _summands(node: Any) -> Iterator[tuple[bool, Any]]:
    """Yield each part of a sum, and whether it is added or taken away."""
    if _symbol(node) in ("+", "-"):
        *before, last = node.args
        for part in before:
            yield from _summands(part)
        yield _symbol(node) == "+", last
    else:
        yield True, node


def _sum(node: Any, allow_bars: bool = False) -> tuple[list[Term], list[Any]]:
    """Return a sum's terms, with the intercept unless it is taken away, and its bars."""
    terms, bars = [_ONE], []
    for added, part in _summands(node):
        if allow_bars and added and _symbol(part) in ("|", "||"):
            bars.append(part)
        elif added:
            terms += [term for term in part.to_terms() if term not in terms]
        else:
            terms = [term for term in terms if term not in part.to_terms()]
    return sorted(terms, key=lambda term: term.degree), bars


def _bars(node: Any) -> Iterator[Bar]:
    terms, _ = _sum(node.args[0])
    for grouping in node.args[1].to_terms():
        names = [factor.expr for factor in grouping.factors]
        columns = columns_of([grouping])
        plain = [(name, f"factor({name})", f"C({name})") for name in columns]
        if not terms or not all(any(name in ways for ways in plain) for name in names):
            raise InputError(
                f"The random effect for {grouping} needs terms before its bar and columns after "
                "it, as in (1 | person_id), (1 | school / person_id) or (frequency | person_id)."
            )
        for part in [terms] if _symbol(node) == "|" else [[term] for term in terms]:
            yield Bar(part, columns)
