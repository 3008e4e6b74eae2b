"""Whether a module can reach a function by a way that the function's fingerprint does not see.

A fingerprint follows the names that a function uses. It misses a change to a library's own state,
such as ``mpmath.mp.dps = 50``, and anything that is looked up by a computed name.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from luckbar.support.resuming.fingerprint import ModelFingerprint

_DEFINITIONS = (ast.FunctionDef, ast.TypeAlias, ast.Import, ast.ImportFrom, ast.Pass)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SETTER = re.compile(
    r"set(?!_index|_axis|diff1d|xor1d)\w+|(?:reset|enable|disable|register|use|config)\w*"
    r"|update|clear|pop|putenv|unsetenv|chdir|simplefilter|filterwarnings|threadpool_limits"
)
_FIND_ANY_NAME = frozenset(
    {"globals", "__globals__", "f_globals", "eval", "exec", "query", "__subclasses__"}
    | {"modules", "import_module", "__import__"}
)
_PACKAGES_THAT_FIND_NAMES = frozenset(
    {"patsy", "formulaic", "statsmodels", "numexpr"}  # in a formula such as "y ~ f(x)"
    | {"pickle", "_pickle", "cloudpickle", "dill", "joblib"}  # the class of a saved object
)


def parse(file: Path) -> ast.Module:
    """The syntax tree of a module, whose warnings were shown when it was imported."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(file.read_bytes())


def finds_any_name(function: ModelFingerprint) -> bool:
    """Whether a function can reach what it does not name."""
    return bool(function.words & _FIND_ANY_NAME or function.packages & _PACKAGES_THAT_FIND_NAMES)


def only_defines(module: ast.Module) -> bool:
    """Whether importing the module does no more than give names their values."""
    imported = _imported(module)
    return all(_is_definition(statement, imported) for statement in module.body)


def sets_up_a_library(module: ast.Module) -> bool:
    """Whether one of its functions changes what it imported, as ``os.environ[name] = x`` does."""
    imported = _imported(module)
    functions = (node for node in ast.walk(module) if isinstance(node, _FUNCTIONS))
    return any(_changes(function, imported) for function in functions)


def _imported(module: ast.Module) -> set[str]:
    """The imported names, and others for the same things, as after ``context = getcontext()``."""
    nodes = list(ast.walk(module))
    names = {n.asname or n.name.partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.withitem(value, ast.Name(name)):
                is_new = isinstance(value, ast.Call) and not re.search(
                    "^get|context", _called(value)
                )
                if not is_new and _is_among(value, names):
                    names.add(name)
    return names


def _is_definition(statement: ast.stmt, imported: set[str]) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name()]) | ast.AnnAssign(target=ast.Name()):
            return not _changes(statement, imported)
        case ast.ClassDef(body=body):
            return all(_is_definition(member, imported) for member in body)
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return not statement.orelse
        case ast.Expr(ast.Constant()):
            return True
    return isinstance(statement, _DEFINITIONS)


def _changes(code: ast.AST, imported: set[str]) -> bool:
    return any(_is_among(one, imported) for node in ast.walk(code) for one in _changed_by(node))


def _changed_by(node: ast.AST) -> Iterator[ast.expr]:
    """What is assigned to, told to set something, or in force while a grid is computed."""
    match node:
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            yield node
        case ast.Call(ast.Name("setattr" | "delattr"), [target, *_]):
            yield target
        case ast.Call() if _SETTER.fullmatch(_called(node)):
            yield node
        case ast.With(items) if _has_a_grid(node):
            yield from (item.context_expr for item in items)
        case ast.FunctionDef(decorator_list=[_, *_] as decorators) if _has_a_grid(node):
            yield from decorators


def _has_a_grid(code: ast.AST) -> bool:
    return any(isinstance(node, ast.Call) and _called(node) == "grid" for node in ast.walk(code))


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def _is_among(node: ast.expr, imported: set[str]) -> bool:
    """Whether the ``a`` of ``a.b[c](d)`` is imported. After ``import *``, any name may be."""
    match node:
        case ast.Attribute(inner) | ast.Subscript(inner) | ast.Call(inner):
            return _is_among(inner, imported)
    return isinstance(node, ast.Name) and not imported.isdisjoint((node.id, "*"))
