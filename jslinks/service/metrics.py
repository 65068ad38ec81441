"""What Prometheus reads. No label holds anything that a caller chose."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from jslinks.service.queue import Queue

_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 90)


class Metrics:
    def __init__(self, queue: Queue) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._calls = Counter("jslinks_calls", "Calls that ended.", ["endpoint", "status"], registry=registry)
        self._seconds = Histogram(
            "jslinks_call_seconds",
            "Time of the calls that got their page, queue included.",
            ["endpoint"],
            buckets=_BUCKETS,
            registry=registry,
        )
        for name, meaning, read in (
            ("tabs", "Calls that can run at once.", lambda: queue.tabs),
            ("calls_running", "Calls that have a tab.", lambda: queue.running),
            ("calls_waiting", "Calls in the queue.", lambda: queue.waiting),
        ):
            Gauge(f"jslinks_{name}", meaning, registry=registry).set_function(read)

    def count(self, endpoint: str, status: int, seconds: float) -> None:
        self._calls.labels(endpoint, status).inc()
        if status == 200:
            self._seconds.labels(endpoint).observe(seconds)
