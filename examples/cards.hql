# One record for each card. A field marked ? is null where a card lacks it.
cards : [{Tea => $Name, Price => number($Price), Badge => $Badge}] :-
    $Page : {css(".tea") => {$Name<>, ?css(".price") => $Price, ?css(".badge") => $Badge}}.
