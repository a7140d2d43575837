import cProfile
import importlib
import inspect
import pkgutil

import bot.views
from bot.chat.rehearsal.samples import samples
from bot.views.posts import Form


def test_every_form_has_a_sample():
    modules = [importlib.import_module(each.name) for each in pkgutil.walk_packages(bot.views.__path__, "bot.views.")]
    functions = {function for module in modules for _, function in inspect.getmembers(module, inspect.isfunction)}
    forms = [each for each in functions if each.__annotations__.get("return") is Form]
    with cProfile.Profile() as profile:
        samples()
    called = {entry.code for entry in profile.getstats()}
    assert len(forms) > 10 and [each.__name__ for each in forms if each.__code__ not in called] == []
