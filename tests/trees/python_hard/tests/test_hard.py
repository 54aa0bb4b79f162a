import asyncio
import itertools
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import hard
import pytest


def test_closure_made_at_import():
    assert hard.double(3) == 16


def test_fills_the_cache():
    hard.cached(5)


def test_reads_the_cache():
    assert hard.cached(5) == 4


def test_generator():
    assert list(itertools.islice(hard.count_down(2), 5)) == [2, 1]


def test_async():
    assert asyncio.run(hard.halve(5)) == 2


def test_dataclass():
    assert hard.Box().is_large


def test_enum():
    assert hard.Colour(1) is hard.Colour.RED


class TestWithUnittest(unittest.TestCase):
    def test_super_and_name_mangling(self):
        self.assertEqual(hard.Outer.Heavy().weight(), 11)


def test_raise():
    with pytest.raises(ValueError):
        hard.check(1)


def test_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(hard.in_a_thread, 4).result() == 1


def test_child_with_an_environment_of_its_own():
    code = "import hard; assert hard.in_a_child(2) == 4"
    subprocess.run([sys.executable, "-B", "-c", code], env={"PYTHONPATH": "src"}, check=True)


def test_script():
    assert subprocess.run([sys.executable, "src/hard/script.py"], check=False).returncode == 3
