"""People's decisions on items: their log, their forms, the queue and the spreadsheet."""
