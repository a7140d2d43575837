from tests.jobs.conftest import begin, runtime, takes_any_debate

__all__ = ["begin", "runtime", "takes_any_debate"]
