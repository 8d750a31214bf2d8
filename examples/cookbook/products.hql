products : [{Name => $Name, Brand => $Brand, Price => price($Price), Ships => $Ships}] :-
    $Page : {
        schema("Product") => {name => $Name, ?brand.name => $Brand, offers.price => $Price},
        ?near("Ships in") => $Ships
    }.
