facts:
  years: {value: 2, most: 7, words: '\byears?\b', change: "the migration now covers {} years"}
council:
  phase: migration
  blocker: The client has not confirmed that the older shipments may be archived
