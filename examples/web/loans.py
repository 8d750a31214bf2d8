import os
import sys

import htmlql

site = sys.argv[1]
with htmlql.Session() as session:
    session.submit(f"{site}/login", {"Email": "ann@example.org", "Password": os.environ["PASSWORD"]})
    loans = session.query("out : {$Loan} :- $U : {*($Loan ~ {Tool => $, Due => $})}.", f"{site}/loans")
    print(loans.to_csv(), end="")
