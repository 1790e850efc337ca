facts:
  boxes: {value: 240000, most: 999999, words: 'box|volume|quantity|units', change: "the quotes are now for {:,} boxes"}
