import random
import re
from collections import Counter
from pathlib import Path

import pytest

from luckbar.claims.editing.seals import update_seals
from luckbar.claims.expressions.results import StoredResults
from luckbar.claims.findings import check_file
from luckbar.claims.manuscript import parse_file
from luckbar.claims.mutate import KINDS, mutations, try_mutations
from luckbar.claims.readers.source import SourceFile
from luckbar.claims.scope import check_scope, project_scope, standalone_scope


def unnoticed(outcomes):
    return [f"{o.mutation.claim.place}: {o.mutation.change}" for o in outcomes if not o.caught_by]


@pytest.fixture(scope="module")
def scope(root):
    return project_scope(folder=root)


@pytest.fixture(scope="module")
def results(scope):
    return scope.results


@pytest.fixture(scope="module")
def ours(scope):
    return check_scope(scope)


def test_every_mutation_of_our_own_manuscripts_is_caught(ours, results):
    outcomes = try_mutations(ours.files, results)
    assert unnoticed(outcomes) == []
    assert set(KINDS) == {outcome.mutation.kind for outcome in outcomes}
    bound = {c for c in ours.claims if c.binding.kind != "exempt" and not c.failure}
    assert bound == {outcome.mutation.claim for outcome in outcomes}


def test_our_manuscripts_raise_no_alarm_when_saved_another_way(ours, results):
    for checked in ours.files:
        source = checked.parsed.source
        text = re.sub(r"\[-(?=\d)", "[−", source.raw).replace("\n", "\r\n")
        parsed = parse_file(SourceFile(source.path, text), checked.parsed.latex)
        findings = check_file(parsed, results, checked.references).findings
        assert [f.place for f in findings] == [f.place for f in checked.findings]


def test_mutations_are_caught_in_the_whole_file_as_in_their_lines(ours, results):
    for checked in ours.files:
        every = list(mutations(checked))
        for mutation in random.Random(0).sample(every, min(len(every), 2)):
            parsed = parse_file(mutation.applied(), checked.parsed.latex)
            findings = check_file(parsed, results, checked.references).findings
            assert len(findings) > len(checked.findings), mutation.change


@pytest.mark.parametrize("name", ["paper.md", "paper.tex"])
def test_seals_close_the_gaps_that_it_reports(sample, name):
    scope = standalone_scope([Path(name)], StoredResults.read([Path("results.json")]))
    before = (sample / name).read_bytes()
    assert any(
        "'three' changed to 'four'" in gap
        for gap in unnoticed(try_mutations(check_scope(scope).files, scope.results))
    )
    assert (sample / name).read_bytes() == before
    update_seals(check_scope(scope).claims)
    outcomes = try_mutations(check_scope(scope).files, scope.results)
    assert unnoticed(outcomes) == []
    assert Counter(outcome.mutation.kind for outcome in outcomes).keys() == set(KINDS)
