from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def serve():
    """`serve(pages)` starts a `Site` that lasts for the test."""
    from tests.support import Site

    with ExitStack() as sites:
        yield lambda *args, **kwargs: sites.enter_context(Site(*args, **kwargs))
