"""What the library exports. conftest.py runs these last."""

from pathlib import Path

import pytest


def test_only_the_interface_is_exported(af):
    assert [name for name in af.exported() if not name.startswith("af_")] == []


def test_every_function_has_been_exercised(af, request):
    options = request.config.option
    if (
        options.keyword
        or options.markexpr
        or not all(map(Path.is_dir, map(Path, options.file_or_dir)))
    ):
        pytest.skip("only a part of the tests has run")
    assert af.exported() == {f"af_{name}" for name in af.answered}
