"""Prometheus metrics. No label holds anything that a person wrote."""

from prometheus_client import Counter, Gauge

from engine.record import events as ev

JOBS = Gauge("moot_jobs_in_flight", "Jobs that this process is working on.", ["purpose"])
DEBATES = Counter("moot_debates", "Debates that came to an end in this process.", ["phase"])
CALLS = Counter("moot_model_calls", "Answered model calls.", ["speaker"])
TOKENS = Counter("moot_model_tokens", "Tokens as providers reported them.", ["speaker", "direction"])
FAILURES = Counter("moot_step_failures", "Steps that failed after their retries.", ["kind"])
POSTS = Counter("moot_posts", "Messages posted, or refused for good.", ["result"])


def observe(event: ev.Event) -> None:
    """Counts an event that was just stored."""
    if event.then:
        DEBATES.labels(event.then).inc()
    if isinstance(event, ev.StepTaken):
        for call in event.calls:
            CALLS.labels(event.speaker).inc()
            TOKENS.labels(event.speaker, "input").inc(call.input_tokens or 0)
            TOKENS.labels(event.speaker, "output").inc(call.output_tokens or 0)
        if event.failure:
            FAILURES.labels(event.failure.kind).inc()
