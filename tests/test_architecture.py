"""What docs/architecture.md promises of the code, beyond the layers that import-linter holds."""

import dataclasses
import inspect
import re
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import grimp
import pytest
from typing_extensions import is_typeddict

import tenor
from tenor.analysis.summary import Summary as AnalysisSummary
from tenor.classifiers import format as classifier_format
from tenor.classifiers.summary import Summary as ClassifierSummary
from tenor.membership.summary import Summary as AuditSummary
from tenor.recommenders import format as recommender_format
from tenor.recommenders.summary import Summary as RecommenderSummary


def test_no_two_files_import_each_other():
    graph = grimp.build_graph("tenor", cache_dir=None)
    imports = {(a, b) for a in graph.modules for b in graph.find_modules_directly_imported_by(a)}
    assert len(imports) > 500
    assert {(a, b) for a, b in imports if (b, a) in imports} == set()


@pytest.mark.parametrize("types", [classifier_format.TYPES, recommender_format.TYPES])
def test_every_field_of_a_saved_type_has_a_key(types):
    assert len({each.tag for each in types}) == len(types)
    for each in types:
        assert set(each.fields.values()) == {field.name for field in dataclasses.fields(each.kind)}


def public_functions():
    for module in tenor, tenor.text:
        for name in module.__all__:
            if inspect.isfunction(each := getattr(module, name)):
                yield each
    for kind, names in {
        tenor.Analysis: "ask count select rename rename_point merge merge_points move split refile"
        " correct undo save",
        tenor.Audit: "save",
        tenor.Classifier: "fit predict predict_proba save",
        tenor.Index: "__init__ add search ask",
        tenor.Recommender: "fit evaluate recommend similar rate save",
    }.items():
        yield from (getattr(kind, name) for name in names.split())


@pytest.mark.parametrize("function", [*public_functions()], ids=lambda each: each.__qualname__)
def test_each_parameter_is_documented(function):
    named = set(re.findall(r"(?m)(?:`|^ +\**)(\w+)[`:]", inspect.getdoc(function) or ""))
    assert set(inspect.signature(function).parameters) - {"self"} <= named


def has_shape(value, shape):
    """Whether JSON has the keys and kinds of value that a type declares."""
    origin, parts = get_origin(shape), get_args(shape)
    if is_typeddict(shape):
        hints = get_type_hints(shape)
        assert shape.__required_keys__ <= value.keys() <= hints.keys(), shape
        return all(has_shape(each, hints[key]) or pytest.fail(key) for key, each in value.items())
    if origin in (Union, UnionType):
        return NoneType in parts if value is None else any(has_shape(value, p) for p in parts)
    if origin is tuple:
        return len(value) == len(parts) and all(map(has_shape, value, parts))
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(has_shape(each, parts[-1]) for each in items)
    return shape is Any or isinstance(value, int | float if shape is float else shape)


def test_a_new_analysis_has_the_summary_that_its_type_declares(example):
    assert example.summary["change"]["shifts"] and example.summary["comparison"]
    assert has_shape(example.summary, AnalysisSummary)


@pytest.mark.parametrize(
    ("sample", "shape"),
    [
        ("analysis-1", AnalysisSummary),
        ("audit-1", AuditSummary),
        ("classifier-1-vectors", ClassifierSummary),
        ("recommender-1", RecommenderSummary),
    ],
)
def test_a_saved_summary_is_as_its_type_declares(sample, shape):
    assert has_shape(tenor.load(Path(__file__).parent / "formats/samples" / sample).summary, shape)
