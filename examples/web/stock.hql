# One search for each row of wanted.csv. Fields and options go by what the form shows.
stock : {{Tool => $Name, Branch => $Branch, Available => $Count}} :-
    "wanted.csv" : {{Words => $Words, Branch => $Branch}},
    $Reply = submit($Form, {Tool => $Words, Branch => $Branch}),
    $Reply : {*{Name => $Name, On the shelf => $Count}}.
