from ctypes import c_void_p

import numpy as np
import pytest
from library import c64, f16, f32, s8, u64


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


MATRIX = np.array([[1.5, -2, np.inf], [0.123456, 1e6, np.nan]], f32)
ROWS = ["    1.5000    -2.0000        inf ", "    0.1235 1000000.0000        nan ", ""]


@pytest.mark.parametrize(
    "x, precision, transposes, expected",
    [
        (MATRIX, 4, True, ["[2 3 1 1]", *ROWS]),
        (np.array([1, -20], s8), 0, True, ["[2 1 1 1]", "     1 ", "   -20 ", ""]),
        (np.array([True, False]), 0, False, ["[2 1 1 1]", "     1      0 "]),
        (np.array([2**64 - 1], u64), 4, True, ["[1 1 1 1]", "18446744073709551615 "]),
        (np.array([[0.5, 3]], f16), 1, True, ["[1 2 1 1]", "    0.5     3.0 "]),
        (np.array([1 - 2.5j], c64), 1, True, ["[1 1 1 1]", "(1.0,-2.5) "]),
        (np.array([[[1, 2]]]), 0, True, ["[1 1 2 1]", "     1 ", "", "     2 ", "", ""]),
        (np.empty(0), 4, True, ["[0 1 1 1]", "<empty>"]),
    ],
)
def test_text(af, x, precision, transposes, expected):
    text = af.text(af.array_to_string(c_void_p, b"%s", x, precision, transposes))
    assert text == lines("%s", *expected)


def test_printing(af, capfd):
    af.print_array(MATRIX)
    af.print_array_gen(b"x", MATRIX, 4)
    body = ["[2 3 1 1]", *ROWS]
    assert capfd.readouterr().out == lines("No Name Array", *body, "x", *body)
