"""Progress bars that show on a terminal only, and only for work that takes a while."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Step = TypeVar("Step")


def progress(steps: Iterable[Step], label: str, total: int | None = None) -> Iterable[Step]:
    """Yield the steps, with a bar on standard error after the first two seconds."""
    return tqdm(steps, desc=label, total=total, delay=2, leave=False, disable=None)
