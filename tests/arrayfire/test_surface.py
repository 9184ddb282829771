"""What the library exports. conftest.py runs these last."""

from pathlib import Path

import pytest


def test_only_the_interface_is_exported(af):
    assert [name for name in af.exported() if not name.startswith("af_")] == []


def test_every_function_has_been_exercised(af, request):
    options = request.config.option
    names_files = not all(Path(argument).is_dir() for argument in options.file_or_dir)
    if names_files or options.keyword or options.markexpr:
        pytest.skip("only a part of the tests has run")
    assert af.exported() == {f"af_{name}" for name in af.answered}
