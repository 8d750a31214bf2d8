# Join the shop's prices with another site's scores, by the tea's name.
scores : {{Tea => $Name, Price => number($Price), Score => avg(number($Score))}} :-
    $Page : {Title => $Name, *Price => $Price},
    "reviews/index.html" : {*{Tea => $Name, Score => $Score}}.
