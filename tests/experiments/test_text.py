import math

import pytest

from experiments import text


@pytest.mark.parametrize(
    ("write", "value", "written"),
    [
        (text.duration, 0.0114, "11.4 ms"),
        (text.duration, 0.00099999, "1 ms"),
        (text.duration, 2.5e-10, "0.25 ns"),
        (text.duration, 5400, "1.5 h"),
        (text.duration, math.nan, "n/a"),
        (text.byte_size, 384, "384 B"),
        (text.byte_size, 4_608_000, "4.61 MB"),
        (text.ratio, 0.362, "0.36×"),
        (text.ratio, 1234.5, "1,234×"),
    ],
)
def test_numbers_get_readable_units(write, value, written):
    assert write(value) == written


def test_latex_runs_no_command_and_breaks_no_row():
    assert text.latex("\\input{a_b} &\n\n[5%]") == r"\textbackslash{}input\{a\_b\} \& {[}5\%{]}"
