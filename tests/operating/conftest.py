from tests.jobs.conftest import begin, runtime

__all__ = ["begin", "runtime"]
