# Follow the "Next" links through the catalogue, and open each tea's own page.
pages : {"site/catalogue-1.html"}.
pages : {$Next} :- pages : {$Page}, $Page : {*Next<$Next>}.

teas : {{Tea => $Name, Origin => $Origin, Price => number($Price)}} :-
    pages : {$Page},
    $Page : {*$Name<$Tea>},
    $Tea : {*Origin => $Origin, ?*Price => $Price}.
