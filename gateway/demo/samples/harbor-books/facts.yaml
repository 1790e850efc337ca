facts:
  pilot_weeks: {value: 3, most: 26, words: 'pilot|trial', change: "the pilot now runs for {} weeks"}
  day_rate: {value: 900, most: 5000, words: '\brate', change: "the day rate is now €{:,}"}
