import pkgutil
from importlib import import_module

import engine
from engine.evaluation.trials import Solo
from engine.speakers.schema import Answer, schema_for
from engine.steps.schemas import Ruling
from tests.standins.model_rules import invites_a_refusal


def kinds_of(base):
    for kind in base.__subclasses__():
        yield kind
        yield from kinds_of(kind)


def test_no_schema_has_a_field_that_invites_a_refusal():
    for module in pkgutil.walk_packages(engine.__path__, "engine."):
        if not module.name.startswith(("engine.speakers.local", "engine.materials")):  # these load heavy libraries
            import_module(module.name)
    kinds = set(kinds_of(Answer))
    assert {Solo, Ruling} <= kinds
    assert [kind.__name__ for kind in kinds if invites_a_refusal(schema_for(kind, {}))] == []
