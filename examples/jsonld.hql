# The price that a page gives to machines, or else the one that it shows to people.
prices : {{Tea => $Name, Price => number(coalesce($Stated, $Shown))}} :-
    $Page : {
        Title => $Name,
        ?jsonld() => {"@type" => Product, offers.price => $Stated},
        ?*Price => $Shown
    }.
