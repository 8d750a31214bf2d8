"""The objects of HTML-CM: their kinds, equality, numbers, addresses and notation."""
