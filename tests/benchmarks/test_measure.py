import shutil
import sys
import urllib.request

import pytest

from benchmarks.harness.measure import measure
from benchmarks.harness.nginx import nginx
from benchmarks.soak import by_tenths

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks run on Linux only")

BURN = "import time\nwhile time.process_time() < 0.5: pass"


def test_counts_the_cpu_of_an_orphan():
    # The subshell exits at once and orphans the burner; `cat` ends when the burner closes the pipe.
    usage = measure(["sh", "-c", '("$0" -c "$1" &) | cat', sys.executable, BURN])
    assert usage.cpu >= 0.5
    assert (usage.status, usage.left, usage.timed_out) == (0, 0, False)


def test_counts_what_is_left_running_and_keeps_status_and_output(tmp_path):
    log = tmp_path / "log"
    usage = measure(["sh", "-c", "sleep 600 & echo $WORD; exit 3"], log=log, env={"WORD": "said"})
    assert (usage.status, usage.left, log.read_text()) == (3, 1, "said\n")
    assert usage.peak_mb > 0


def test_ends_a_command_at_its_timeout():
    usage = measure(["sleep", "600"], timeout=0.2)
    assert usage.timed_out
    assert usage.status == -9


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
def test_nginx_with_latency_serves_a_folder_and_logs_each_request_once(tmp_path):
    (tmp_path / "index.html").write_text("home")
    with nginx(tmp_path, latency=0.01) as server:
        assert urllib.request.urlopen(f"{server.origin}/?a=1").read() == b"home"
        with pytest.raises(OSError, match="404"):
            urllib.request.urlopen(f"{server.origin}/gone")
        first = server.take_hits()[0]
        assert (first.method, first.target, first.status) == ("GET", "/?a=1", 200)
        assert "/?a=1" not in [hit.target for hit in server.take_hits()]


def test_tenths_follow_pages_and_not_time():
    fetched = [page**2 for page in range(11)]
    memory = [(page**2 + 0.5, 100 + page) for page in range(9)]
    assert by_tenths(memory, fetched) == [*range(100, 109), None]
