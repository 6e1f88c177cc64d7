"""The pytest plugin. Every project with lemmalab installed loads it, so the rest is imported once there is a claim."""

import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from lemmalab import misuse
from lemmalab.errors import InputError, described
from lemmalab.pytest_plugin.options import BASELINE, add_options, read_options
from lemmalab.pytest_plugin.reporter import Reporter

if TYPE_CHECKING:
    from lemmalab.claims.claim import Claim


def _has_claims() -> bool:
    return "lemmalab.claims.claim" in sys.modules


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    read_options(config)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config), "lemmalab-reporter")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """A mistake in declaring a claim gets one message, in place of a traceback through our code."""
    report = yield
    if report.failed and (raised := getattr(getattr(report, "call", None), "excinfo", None)):
        error = raised.value.__cause__ if raised.errisinstance(pytest.Collector.CollectError) else raised.value
        if isinstance(error, InputError) or (error and misuse.remedy(error)):
            from lemmalab.report.wording import text

            report.longrepr = text(described(error))
    return report


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> list[pytest.Item] | None:
    if not _has_claims():
        return None
    from lemmalab.pytest_plugin.collection import items_under

    return items_under(name, obj, collector)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> Generator[None, None, None]:
    """What is wrong with the collection becomes a failing item, which -k and the like can deselect as any other."""
    if not (_has_claims() or BASELINE in session.config.stash):
        return (yield)
    from lemmalab.pytest_plugin.collection import refusals

    items += refusals(session, items)
    return (yield)


def pytest_collection_finish(session: pytest.Session) -> None:
    if _has_claims():
        from lemmalab.pytest_plugin.selection import note_selection
        from lemmalab.pytest_plugin.summary import shorten_progress

        note_selection(session)
        shorten_progress(session)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """It comes last, when pytest has applied the marks."""
    report = yield
    if hasattr(item, "attach_result"):
        item.attach_result(report)
    return report


def _take_unjudged() -> list["Claim"]:
    if not _has_claims():
        return []
    from lemmalab.claims.registry import take_unjudged

    return take_unjudged()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup() -> None:
    _take_unjudged()


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef: pytest.FixtureDef[Any]) -> Generator[None, Any, Any]:
    value = yield
    if fixturedef.scope != "function":  # its claims may be meant for a later test
        _take_unjudged()
    return value


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    if isinstance(item, pytest.Function) and (claims := _take_unjudged()):
        pytest.fail(
            f"the claim {claims[0].id!r} is made inside this test, where pytest cannot collect it, and it was never "
            "judged. Move it to the top level of the file, or assert on lemmalab.check(claim).verdict",
            pytrace=False,
        )
