"""What changed between two versions of a converted document: by word, by cell, by slide and by page."""
