facts:
  hotels: {value: 4, most: 7, words: '\bhotels?\b', change: "the work now covers {} hotels"}
  payment_days: {value: 30, most: 120, words: '\bpay|invoice', change: "invoices are now due in {} days"}
  day_rate: {value: 950, most: 5000, words: '\brate', change: "the day rate is now €{:,}"}
