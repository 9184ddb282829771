import sys
from pathlib import Path

import pytest

import arrayd

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "support"))


@pytest.fixture(scope="session")
def build():
    """The tree that the package was imported from."""
    return Path(arrayd.__file__).resolve().parents[2]


@pytest.fixture(params=sorted((HERE / "releases").iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param
