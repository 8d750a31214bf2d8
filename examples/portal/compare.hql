# Price and stock of two parts at every vendor. Start `python server.py`, then:
#   htmlql run compare.hql --site acme.toml --site bolt.toml --site teile.toml --set Portal=http://127.0.0.1:8701
offers : {{Part => $P, Vendor => $V, Price => $X, Stock => $N}} :-
    $P in {"29021", "29031"},
    parts : {{Part => $P, Vendor => $V, Price => $X, Stock => $N}}.
