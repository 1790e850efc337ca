import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.documents.compare import compare
from gateway.documents.compare.grids import compare_tables

TABLE = "| Stage | Weeks |\n| --- | ---: |\n| Build | 6 |\n| Pilot | 3 |\n| **Total** | **9** |\n"
_SIGNS = {"same": "{}", "added": "[+{}]", "removed": "[-{}]"}


def told(diff):
    """Each block as (kind, shape, cells...), and each fold as its length."""

    def one(part):
        if part.kind == "fold":
            return part.lines
        cells = ("".join(_SIGNS[piece.kind].format(piece.text) for piece in cell) for cell in part.cells)
        return part.kind, part.shape, *cells

    return [one(row) for part in diff.document for row in (part.rows if part.kind == "grid" else [part])]


def test_a_table_is_compared_by_cell_under_its_header():
    diff = compare(TABLE, TABLE.replace("3", "6").replace("9", "12"), "markdown")
    assert told(diff) == [
        ("same", "head", "Stage", "Weeks"),
        ("same", "row", "Build", "6"),
        ("changed", "row", "Pilot", "[-3][+6]"),
        ("changed", "row", "Total", "[-9][+12]"),
    ]
    last = diff.document[0].rows[-1]
    assert ({piece.style for piece in last.cells[1]}, last.aligned) == ({"strong"}, ("", "right"))
    assert diff.document_tells_all and diff.rows


def test_a_long_table_folds_and_keeps_its_header():
    old = "| Item | Price |\n|-|-|\n" + "".join(f"| item {n} | {n} |\n" for n in range(40))
    diff = compare(old, old.replace("| 20 |", "| 99 |"), "markdown")
    assert len(diff.document[0].rows) == 5
    assert told(diff)[0] == ("same", "head", "Item", "Price")
    assert told(diff)[3] == ("changed", "row", "item 20", "[-20][+99]")


def test_an_edited_row_is_paired_with_itself_and_not_with_a_new_neighbour():
    old, new = "a|b|c\n-|-|-\nPilot shop|yes|3\n", "a|b|c\n-|-|-\nAudit|yes|1\nPilot shop|yes|6\n"
    assert [row[0] for row in told(compare(old, new, "markdown"))] == ["same", "added", "changed"]
    assert [row[0] for row in told(compare(new, old, "markdown"))] == ["same", "removed", "changed"]


def test_new_blocks_are_formatted():
    new = "Intro\n\n## Conditions\n\n- Make it *six* weeks\n\n> See [the plan](plan.md)\n"
    assert told(compare("Intro\n", new, "markdown"))[1:] == [
        ("added", "heading", "Conditions"),
        ("added", "bullet", "Make it six weeks"),
        ("added", "quote", "See the plan(plan.md)"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Pay the fee now", "Pay the **fee** now", "Pay the [-fee][+**fee**] now"),
        ("Pay the *fee* now", "Pay the _fee_ now", "Pay the [-*fee*][+_fee_] now"),
        ("*fee*", "_fee_", "[-*fee*][+_fee_]"),
        ("## Terms", "### Terms", "[+#]"),
        ("- one thing", "* one thing", "[--][+*]"),
        ("[Pay](https://a.example/pay)", "[Pay](https://b.example/pay)", "[-a.example][+b.example]"),
        (TABLE, TABLE.replace("---:", ":---"), "[----:][+:---]"),
        (TABLE, TABLE.replace("| 6 |", "| 6 | extra |"), "extra"),
        ("```\na = 1\n```", "```\na = **1**\n```", "[-1][+**1**]"),
        ("Fee: 2*3*4", "Fee: 2*3*5", "2*3*[-4][+5]"),
    ],
)
def test_a_change_in_markup_alone_shows(old, new, shown):
    assert shown in str(told(compare(old, new, "markdown")))


def test_what_formatting_cannot_show_keeps_its_lines():
    diff = compare(TABLE, TABLE.replace("| Build |", "|Build|").replace("3", "4"), "markdown")
    assert diff.document and not diff.document_tells_all
    assert any(row.kind != "same" and "Build" in row.text for row in diff.rows)
    padded = compare(TABLE, TABLE.replace("| Build |", "|  Build  |"), "markdown")
    assert padded.rows and not padded.document


def test_a_csv_is_compared_by_cell_and_its_text_stays_literal():
    old, new = ([["item", "price"], ["**a**", price]] for price in ("1", "2"))
    row = compare_tables(old, new, [False, True], limit=1000).rows[1]
    cells = ["".join(_SIGNS[span.kind].format(span.text) for span in cell.spans) for cell in row.cells]
    assert (row.kind, cells) == ("changed", ["**a**", "[-1][+2]"])


_BITS = ["a", "b c", "\n", "\n\n", " ", "**", "*", "_", "`", "```", "# ", "- ", "> ", "|", "\n-|-\n", "[a](b)", "1. "]
_TEXT = st.lists(st.sampled_from(_BITS), max_size=14).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(_TEXT, _TEXT, _TEXT, _TEXT)
def test_any_change_leaves_a_sign(start, old, new, end):
    diff = compare(start + old + end, start + new + end, "markdown")
    blocks = [row for row in told(diff) if not isinstance(row, int)]
    marked = any(row[0] in ("added", "removed") or "[+" in str(row) or "[-" in str(row) for row in blocks)
    assert bool(marked or (diff.rows and not diff.document_tells_all) or diff.notes) == (old != new)
