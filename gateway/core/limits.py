"""Bounds on what agents and reviewers send. Past one comes a refusal that names it."""

ARTIFACT_BYTES = 256 * 2**20
ARTIFACTS_PER_GATE = 2000
GATE_BYTES = 2**30
HALTED_GATES = 500
REFS = 50
CONTEXT_ITEMS = 100
"""Phases and blockers beyond this many are left out of what is shown around a request."""
FILES_PER_FOLDER = 20_000
GATE_ID_BYTES = 160
TITLE_CHARS = 1000
SUMMARY_CHARS = 200_000
COMMENT_CHARS = 10_000
NOTES_PER_ANSWER = 100
ATTACHMENTS = 5
ATTACHMENT_BYTES = 25 * 2**20
"""For all that is attached to one answer or question."""
QUESTIONS = 20
RETRACTIONS = 10
"""Like `QUESTIONS`, by one person in one round."""
REPLIES = 10
"""To one question."""
FIELDS_PER_GATE = 100
LITTER_BYTES = 512 * 2**10
PATTERNS = 100
CALL_ID_CHARS = 255
CALL_TOOL_CHARS = 200
CALL_ARGUMENT_BYTES = 256 * 2**10
"""As canonical JSON."""
CALL_TEXT_BYTES = 8 * CALL_ARGUMENT_BYTES
"""As a caller may spell them, with spaces and escapes."""
CALL_SUMMARY_CHARS = 10_000
OUTCOME_CHARS = 2000
CALL_DEPTH = 32
CALL_DIGITS = 1000
CALLER_KEY = r"^[!-~]{1,255}$"
"""What a caller may name its run or its request by. It has to fit in a header."""
