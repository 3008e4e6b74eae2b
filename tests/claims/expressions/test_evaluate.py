import math

import numpy as np
import pytest

from luckbar.claims.expressions.evaluate import evaluate
from luckbar.claims.expressions.results import StoredResults
from luckbar.claims.expressions.values import ClaimError, unwrapped


def simulated(value, error, n=1000):
    return {"value": value, "mc_error": error, "n": n}


RESULTS = StoredResults.of(
    {
        "a": simulated(0.057, 0.005),
        "b": simulated(0.050, 0.005),
        "far": simulated(0.9, 0.01),
        "never": simulated(0.0, 0.0),
        "always": simulated(1.0, 0.0),
        "test": {"p_value": 0.048, "mc_error": 0.003, "power": 0.8, "power_mcse": 0.02},
        "rows": [{"name": "x", "t": 1.0, "ok": True}, {"name": "y", "t": 3.0, "ok": False}],
        "by": {"0.05": 7, "lambda": 2},
        "pair": {"a": simulated(0.057, 0.005), "b": simulated(0.050, 0.005)},
        "my key": 4,
        "nan": math.nan,
        "nothing": None,
        "empty": [],
    },
    {"trial": {"n": 10}},
)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("a", 0.057), ("a.value", 0.057), ("a.n", 1000), ("config.trial.n", 10),
        ("rows[-1].t", 3), ("rows.0.t", 1), ("rows.t", [1, 3]), ("rows[1:].t", [3]),
        ("by['0.05']", 7), ("by[0.05]", 7), ("by.lambda", 2), ("results['my key']", 4),
        ("2 ** 10 // 3 - 1.5e1", 326), ("-rows.t * 2", [-2, -6]), ("count(rows.ok)", 1),
        ("count(rows)", 2), ("count(rows.t > 0)", 2), ("len(rows.ok)", 2), ("mean(rows.ok)", 0.5),
        ("median(1, 9, 2, 4)", 3), ("max(rows.t)", 3), ("argmin(rows.t)", 0), ("sum(pair)", 0.107),
        ("where(rows, name='y').t", 3), ("count(where(rows, name='z'))", 0),
        ("harmonic(1000)", 7.485470860550345), ("harmonic(10**6)", 14.392726722865724),
        ("normal_quantile(0.975)", 1.959963984540054), ("normal_cdf(-10)", 7.619853024160527e-24),
        ("round(a, 2)", 0.06), ("1 < 2 < 2", False), ("0.1 + 0.2 == 0.3", True),
        ("'y' in rows.name", True), ("increasing(rows.t)", True), ("not any(rows.ok)", False),
        ("rows[0].ok == true", True), ("rows[argmax(rows.t)].t", 3),
    ],
)  # fmt: skip
def test_values(expression, value):
    assert unwrapped(evaluate(expression, RESULTS).value) == pytest.approx(value, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("9**9**9", "too large"), ("9" * 400, "too large"), ("1e999", "too large"),
        ("1 / (a - a)", "divides by zero"), ("sqrt(-1)", "not defined"),
        ("(-8) ** 0.5", "not defined"),
        ("rows.nmae", "Did you mean 'name'"), ("fra", "Did you mean 'far'"), ("rows[2]", "2 items"),
        ("a.n.x", "no keys"), ("nan + 1", "nan is NaN"), ("nan", "NaN"), ("nothing", "empty"),
        ("a +", "Malformed"), ("", "empty"), ("a ^ 2", r"\*\*"), ("sqr(2)", "'sqrt'"),
        ("sqrt(1, 2)", "arguments"), ("all(empty)", "empty"), ("'a' * 9", "number is needed"),
        ("open('file')", "Unknown function"), ("a.__class__", "Unknown key"),
        ("[x for x in rows]", "may not contain"), ("(lambda: 1)()", "may not contain"),
        ("-" * 1500 + "1", "deeply"), ("1+" * 2000 + "1", "characters"), ("rows[a:]", "whole"),
        ("indistinguishable(1, 2)", "Neither side"), ("rows.t + [1, 2, 3]", "items"),
        ("[[1]] * 10**9 * 1e308", "too large"), ("where(rows, t=[1])", "arguments"),
    ],
)  # fmt: skip
def test_errors(expression, message):
    with pytest.raises(ClaimError, match=message):
        evaluate(expression, RESULTS)


def test_errors_propagate_as_a_simulation_shows():
    rng = np.random.default_rng(0)
    a, b, far = rng.normal([0.057, 0.05, 0.9], [0.005, 0.005, 0.01], (200_000, 3)).T
    for expression, draws in {
        "a - b": a - b,
        "a / far + a": a / far + a,
        "sqrt(a * far) - log(far)": np.sqrt(a * far) - np.log(far),
        "mean(a, b, a)": (2 * a + b) / 3,
        "far ** 3": far**3,
        "max(a, far)": far,
    }.items():
        assert evaluate(expression, RESULTS).value.error == pytest.approx(draws.std(), rel=0.02)


@pytest.mark.parametrize(
    ("expression", "outcome"),
    [
        ("a < far", []), ("a > far", ["false"]), ("a > b", ["noise"]),
        ("100 * a > 100 * b", ["noise"]),
        ("a + 0.001 > a", []), ("indistinguishable(a, b)", []),
        ("indistinguishable(a, far)", ["false"]),
        ("not a < b", ["noise"]), ("a > b or far > a", []), ("a > b and far > a", ["noise"]),
        ("all(pair < 0.06)", ["noise"]), ("all(pair < 0.07)", []), ("max(pair) < 0.07", []),
        ("a == max(a, b)", ["noise"]), ("far == max(a, far)", []),
        ("argmax(pair) == 'a'", ["noise"]),
        ("count(pair > 0.049) == 2", ["noise"]), ("count(pair > 0.01) == 2", []),
        ("never == 0", ["noise"]), ("never < 0.001", ["noise"]), ("never < 0.004", []),
        ("always > 0.999", ["noise"]), ("observed(never) == 0", []),
        ("a.value > b.value", ["noise"]),
        ("test.p_value < 0.05", ["noise"]), ("test.power > 0.79", ["noise"]),
        ("abs(a - 0.057) < 0.001", ["noise"]), ("round(a, 3) > 0.056", ["noise"]),
        ("a", ["malformed"]), ("pair < 1", ["malformed"]), ("1 < 2", ["malformed"]),
        ("true", ["malformed"]),
    ],
)  # fmt: skip
def test_a_statement_must_survive_its_error(failures, expression, outcome):
    values = RESULTS.trees["results"].raw
    assert failures(f'[so]{{holds="{expression}"}}', **values) == outcome


def test_bounds_and_verdicts_must_survive_their_error_too(failures):
    assert failures('[below 0.06]{v="trial.holm"} [passes]{v="trial.holm < 0.06"}') == ["noise"] * 2


@pytest.mark.parametrize(
    ("expression", "mend"),
    [
        ("where(t.rows, n=11).x", r"No record has n=11. They have \[10, 20\]"),
        ("where(t.rows, n='10').x", "No record has n='10'"),
        ("where(t.rows, n=10, x=2).x", "No record has n=10, x=2"),
        ("where(t.rows, n==10).x", "a single ="),
        ("t.size", "write config.t.size"),
        ("t.rows[0].x = 1", "Write =="),
        ("t.rows[0].x < 5%", "as a fraction"),
        ("t.{col}", "Only {row} and {column}"),
    ],
)
def test_a_common_slip_is_told_its_mend(expression, mend):
    rows = [{"n": 10, "x": 1}, {"n": 20, "x": 2}]
    with pytest.raises(ClaimError, match=mend):
        evaluate(expression, StoredResults.of({"t": {"rows": rows}}, {"t": {"size": 3}}))


@pytest.mark.parametrize("typed", ["vorld417_rate", "world417_rat", "world417rate"])
def test_the_nearest_of_many_keys_is_offered(typed):
    with pytest.raises(ClaimError, match="Did you mean 'world417_rate'"):
        evaluate(typed, StoredResults.of({f"world{n}_rate": n for n in range(900)}))
