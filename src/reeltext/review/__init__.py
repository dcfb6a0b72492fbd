"""People's decisions on items and their own answers: the logs, forms, queue and spreadsheet."""
