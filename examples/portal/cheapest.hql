# The cheapest vendor that can deliver each line of an order. Run it as compare.hql is run.
order : {"29021" => 20, "29031" => 10, "29044" => 1000}.

offers : {{Part => $P, Vendor => $V, Total => $X * $Wanted}} :-
    order : {$P => $Wanted},
    parts : {{Part => $P, Vendor => $V, Price => $X, Stock => $N}},
    $N >= $Wanted.

lowest : {$P => min($T)} :- offers : {{Part => $P, Total => $T}}.

cheapest : {{Part => $P, Vendor => $V, Total => $T}} :-
    lowest : {$P => $T}, offers : {{Part => $P, Vendor => $V, Total => $T}}.
