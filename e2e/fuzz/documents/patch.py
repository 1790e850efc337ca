"""Every line of a patch has its place in what is shown."""

from collections import Counter

from gateway.documents.compare.lines import lines_of
from gateway.documents.compare.patch import read_patch

SIGNS = {"same": " ", "added": "+", "removed": "-", "aside": ""}


def seeds():
    yield b"diff --git a/a b/a\nindex 1..2\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@ f\n keep\n-a b c\n+a d c\n\\ No newline\n"
    yield b"--- a\t2026\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n-- \n2.40\n"


def check(data):
    text = data.decode(errors="replace")
    if files := read_patch(text):
        shown = Counter(SIGNS[row.kind] + row.text or " " for file in files for row in file.rows)
        assert shown == Counter(line or " " for line in lines_of(text))
