import pytest

from engine.text.numbers import value_of


@pytest.mark.parametrize(
    ("written", "with_point", "with_comma"),
    [
        ("1,200", 1200, 1.2),
        ("$1,200.50", 1200.5, None),
        ("1.200,50 €", None, 1200.5),
        ("1\u202f200", 1200, 1200),
        ("1'200.5", 1200.5, None),
        ("1,20,000", 120_000, None),
        ("0,125", None, 0.125),
        ("(300.00)", -300, None),
        ("−１２", -12, -12),
        ("1.2.3", None, None),
        ("n/a", None, None),
    ],
)
def test_a_number_has_a_value_under_each_decimal_mark_that_it_fits(written, with_point, with_comma):
    assert (value_of(written, "."), value_of(written, ",")) == (with_point, with_comma)
