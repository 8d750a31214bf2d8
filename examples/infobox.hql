# Fields by their labels, wherever they stand on each page.
brewing : {{Tea => $Name, Kind => $Kind, Celsius => number($Water), Minutes => number($Time)}} :-
    $Page : {Title => $Name, *Leaf.Kind => $Kind, *Brewing => {Water => $Water, ?Time => $Time}}.
