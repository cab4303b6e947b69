"""What the checking process is doing, kept where its parent can read it after a hang or a crash."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager

OUTPUT, REFERENCE, CHECK = range(3)


class Stage:
    def __init__(self) -> None:
        self._shared = mmap.mmap(-1, 1)

    @property
    def now(self) -> int:
        return self._shared[0]

    @contextmanager
    def at(self, stage: int) -> Iterator[None]:
        before, self._shared[0] = self._shared[0], stage
        try:
            yield
        finally:
            self._shared[0] = before
