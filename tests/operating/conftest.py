from tests.jobs.conftest import begin, runtime, service, takes_any_debate

__all__ = ["begin", "runtime", "service", "takes_any_debate"]
