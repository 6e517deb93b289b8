from types import SimpleNamespace

import pytest

from experiments import harness


@pytest.fixture
def modelled_clock(monkeypatch):
    """The harness's clock. It moves when a scheme adds to `now`, and by a nanosecond at each reading."""
    clock = SimpleNamespace(now=0.0)

    def perf_counter():
        clock.now += 1e-9
        return clock.now

    monkeypatch.setattr(harness, "time", SimpleNamespace(perf_counter=perf_counter))
    return clock
