"""What each topic's `run` is given."""

import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from integration_tests.engines import postgres_server
from integration_tests.harness import REPOSITORY


@dataclass(frozen=True)
class Bench:
    folder: Path
    """Temporary, and the topic's own."""
    quick: bool
    peers: Path | None
    _stack: ExitStack

    @cached_property
    def postgres(self):
        return self._stack.enter_context(postgres_server())

    def peer(self, name):
        """The peer's checkout in --peers, or None."""
        if self.peers and (self.peers / name).is_dir():
            return self.peers / name
        print(
            f"  {name} is not timed: put a checkout of it in a folder, and name that with --peers."
        )
        return None

    def pypi_peer(self, name, *others, python="3.14"):
        """The bin folder of an environment that has these packages. It is kept for the next run."""
        venv = REPOSITORY / ".tools/peers" / name.partition("[")[0]
        uv = shutil.which("uv") or REPOSITORY / ".tools/uv/bin/uv"
        subprocess.run([uv, "venv", "-q", "--allow-existing", "-p", python, venv], check=True)
        install = [uv, "pip", "install", "-q", "--compile-bytecode", "-p", venv / "bin/python"]
        subprocess.run([*install, name, *others], check=True)
        return venv / "bin"

    def time(self, action, repeats=3):
        """The shortest wall time, in seconds."""
        times = []
        for _ in range(1 if self.quick else repeats):
            start = time.perf_counter()
            action()
            times.append(time.perf_counter() - start)
        return min(times)

    def report(self, case, ours, peer=None, peer_name="", target=None, megabytes=None):
        """`target` is the least ratio to the peer or, without a peer, the most seconds."""
        line = f"  {case:<52} {ours:7.2f} s"
        if megabytes:
            line += f" {megabytes:6,.0f} MB"
        if peer is not None:
            line += f"   {peer_name} {peer:.2f} s   {peer / ours:.1f}x"
        if target is not None and not self.quick:
            met = ours <= target if peer is None else peer / ours >= target
            line += (
                f"   target {target}{' s' if peer is None else 'x'}: {'met' if met else 'MISSED'}"
            )
        print(line, flush=True)


def watch(command, folder, code):
    """The seconds that it takes and, on Linux, the peak megabytes of all its processes."""
    start, peak = time.perf_counter(), 0
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process,
    ):
        while process.returncode is None:
            with suppress(OSError, IndexError):  # A process has just ended.
                peak = max(peak, _kilobytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        output.seek(0)
        assert process.returncode == code, output.read().decode()[-2000:]
    return time.perf_counter() - start, peak / 1024


def _kilobytes(pid):
    """Proportional set sizes, which count a shared page once."""
    own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return own + sum(_kilobytes(child) for file in lists for child in file.read_text().split())
