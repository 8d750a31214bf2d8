# Every business with its address. Start `python server.py`, then:
#   htmlql run addresses.hql --site directory.toml --set Start=http://127.0.0.1:8702/
businesses : {{Name => $N, Address => $A, Town => $T, Phone => $P}} :-
    directory : {{Name => $N, Address => $A, Town => $T, ?Phone => $P}}.
