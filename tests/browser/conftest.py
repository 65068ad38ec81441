import pytest

from benchmarks.harness.person import person as start_person


@pytest.fixture(scope="module")
def person():
    with start_person() as person:
        yield person
