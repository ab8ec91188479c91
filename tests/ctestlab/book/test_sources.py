import time
from multiprocessing.pool import ThreadPool

from ctestlab.book.sources import syntax_tree


class SlowToCollect:
    """Garbage that lets another thread run in the middle of a parse, as a closing socket does."""

    def __init__(self):
        self.cycle = self

    def __del__(self):
        time.sleep(0.001)


def test_two_threads_can_parse_at_once():
    def parse(depth):
        if depth:
            return (lambda: parse(depth - 1))()
        SlowToCollect()
        return len(syntax_tree("x = [(1, 2)]\n" * 400).body)

    with ThreadPool(2) as pool:
        assert pool.map(parse, range(40), chunksize=1) == 40 * [400]
