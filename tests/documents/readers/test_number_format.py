import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.documents.readers.office.counters import counter
from gateway.documents.readers.office.number_format import BUILT_IN, format_number, format_text
from gateway.documents.readers.sheets.references import from_open_formula, moved

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
CASES = [
    (0.1 + 0.2, "General", "0.3"),
    (1234567890123.0, "General", "1234567890123"),
    (-5.5, "General", "-5.5"),
    (2.675, "0.00", "2.68"),
    (2.5, "0", "3"),
    (-0.001, "0.00", "0.00"),
    (0.5, "#.##", ".5"),
    (1234567.891, "#,##0.00", "1,234,567.89"),
    (0.23, "0.0%", "23.0%"),
    (-1234.0, "#,##0;[Red](#,##0)", "(1,234)"),
    (-1234.0, '"£"#,##0', "-£1,234"),
    (0.0, '0;-0;"nil"', "nil"),
    (1234.5, ACCOUNTING, "$ 1,234.50"),
    (-1234.5, ACCOUNTING, "$ (1,234.50)"),
    (0.0, ACCOUNTING, "$ -"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (12345678.0, '0.0,,"m"', "12.3m"),
    (12345678.0, '#,##0,"k"', "12,346k"),
    (8.25, "0.0x", "8.3x"),
    (1500.0, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "1.5K"),
    (-15.0, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "-15"),
    (42.0, "00000", "00042"),
    (5551234567.0, "(000) 000-0000", "(555) 123-4567"),
    (12345.0, "0.00E+00", "1.23E+04"),
    (0.00099999, "0.00E+00", "1.00E-03"),
    (12345.0, "##0.0E+0", "12.3E+3"),
    (1.75, "# ?/?", "1 3/4"),
    (0.3, "?/8", "2/8"),
    (3.0, 'General" days"', "3 days"),
    (46082.0, "dd/mm/yyyy", "01/03/2026"),
    (46082.0, "[$-409]dddd, mmmm d, yyyy;@", "Sunday, March 1, 2026"),
    (46082.75, "mmm-yy h:mm AM/PM", "Mar-26 6:00 PM"),
    (1.0, "yyyy-mm-dd", "1900-01-01"),
    (1.5, "[h]:mm:ss", "36:00:00"),
    (0.00071, "mm:ss.0", "01:01.3"),
    (-1.0, "yyyy-mm-dd", "-1"),
    (1e20, "yyyy-mm-dd", "1E+20"),
    (7.0, "@", "7"),
    (-1500.0, "#,##0.00;[Red]#,##0.00", "-1,500.00"),
    (-1500.0, '"£"#,##0_);[Color10]"£"#,##0', "-£1,500"),
    (-5.0, "[Red][<0]0.0;0.0", "-5.0"),
    (-5.0, '0" CR";0" DR"', "5 DR"),
    (-5.0, "▲0;▼0", "▼5"),
    (-0.001, "0.0;[Red]0.0", "0.0"),
    *((46082.0, BUILT_IN[number], "2026-03-01") for number in (34, 35, 52, 53, 55, 56, 71, 81)),
    (0.75, BUILT_IN[55], "18:00:00"),
    (46082.0, '[$-411]ggge"年"m"月"d"日"(aaa)', "2026年3月1日(Sun)"),
]


@pytest.mark.parametrize(("value", "code", "shown"), CASES)
def test_a_number_shows_as_its_format_says(value, code, shown):
    assert format_number(value, code) == shown


def test_text_takes_its_own_section():
    assert format_text("Ann", '0;0;0;"Dr "@') == "Dr Ann"
    assert format_text("Ann", "0.00") == "Ann"


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.floats(), st.text('0#?.,%/;Ee+-"\\[]$<=>1hmsdy@_* ', max_size=14), st.booleans())
def test_any_code_gives_some_text(value, code, from_1904):
    assert isinstance(format_number(value, code, from_1904=from_1904), str)


def test_counts_are_spelled_as_word_spells_them():
    styles = ("lowerLetter", "upperRoman", "ordinal", "ordinalText", "cardinalText", "chineseCounting")
    assert [counter(28, style) for style in styles] == [
        "bb",
        "XXVIII",
        "28th",
        "Twenty-eighth",
        "Twenty-eight",
        "二十八",
    ]


def test_a_copied_formula_moves_only_its_relative_references():
    formula = "LOG10(A1)+$A1+A$1+'Q1 B2'!Z9+Q1!A1+SUM(C:C,2:2)&\"A1\"&T[A1]+1E5"
    assert moved(formula, 1, 1) == "LOG10(B2)+$A2+B$1+'Q1 B2'!AA10+Q1!B2+SUM(D:D,3:3)&\"A1\"&T[A1]+1E5"


def test_an_open_formula_reads_as_excel_writes_it():
    assert (
        from_open_formula("of:=IF([.$A$1];SUM([$'Q1.x'.B2:.B9]);\"a;[.b]\")")
        == "=IF($A$1,SUM('Q1.x'!B2:B9),\"a;[.b]\")"
    )
