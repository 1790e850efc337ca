facts:
  log_days: {value: 365, most: 3650, words: '\bdays?\b', change: "message logs are now kept for {} days"}
