"""How a step is taken."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Mode:
    dry_run: bool = False
    fresh: bool = False  # a run's first call, which says what is wanted, and tries again what may have been mended
    thorough: bool = False  # look for damage among all results
    retry_failed: bool = False
