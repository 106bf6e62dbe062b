"""What a process and its descendants hold. Linux only: it reads /proc."""

import contextlib
import re
import threading
from pathlib import Path


def tree(pid):
    """A child that has not yet started its own program is left out: it would report its parent's memory again."""
    family = [pid]
    for member in family:
        for listing in _listings(member):
            with contextlib.suppress(OSError):  # it has ended meanwhile
                family += [int(child) for child in listing.read_text().split() if _command(child) != _command(member)]
    return family


def _listings(pid):
    with contextlib.suppress(OSError):
        return list(Path(f"/proc/{pid}/task").glob("*/children"))
    return []


def _command(pid):
    return Path(f"/proc/{pid}/cmdline").read_bytes()


def megabytes(pid, peak=True):
    """Resident memory, summed over the tree: a library that two processes share counts twice."""
    return sum(own_megabytes(member, peak) for member in tree(pid))


def own_megabytes(pid, peak=True):
    """0 for a process that has ended."""
    with contextlib.suppress(OSError):
        if found := re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0


def open_files(pid):
    """What each descriptor leads to, such as `socket:[123]`."""
    targets = []
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            targets.append(str(descriptor.readlink()))
    return targets


class Peak:
    """The most memory that the trees of `pids` held together, whenever it was sampled."""

    def __init__(self):
        self.pids = []
        self.megabytes = 0.0

    def sample(self):
        self.megabytes = max(self.megabytes, sum(map(megabytes, self.pids)))

    @contextlib.contextmanager
    def sampling(self):
        done = threading.Event()

        def keep_sampling():
            while not done.wait(0.002 * max(1, len(self.pids))):
                self.sample()

        sampler = threading.Thread(target=keep_sampling)
        sampler.start()
        try:
            yield
        finally:
            done.set()
            sampler.join()
