facts:
  checked: {value: 50, most: 8400, words: 'record|check', change: "the spot check now covers {:,} records"}
