# htmlql wrapper, format 2
# Learned from teas.html.
# Run it as a query, or give it to --wrapper to adjust pages.

page : {$U} :- $U : {}.

# The wrapper is for pages with at least 2 of these landmarks.
landmark : {$U => {"div.grid"}} :- $U : {oll("*.div[class -> 'grid'](1)") => $}.
landmark : {$U => {"div.card"}} :- $U : {oll("*.div[class -> 'card'](1)") => $}.
landmark : {$U => {"p.price"}} :- $U : {oll("*.p[class -> 'price'](1)") => $}.
recognised : {$U} :- landmark : {$U => $Found}, length($Found) >= 2.

# Where the wrapper does not fit. If pages may lack a field, take it out of the list.
warning : {"the page is not like the wrapper's examples" => {$U}} :-
    page : {$U},
    not recognised : {$U}.
warning : {"there are no records" => {$U}} :- recognised : {$U}, not rows : {{Url => $U}}.

# What `htmlql repair` looks for after a redesign.
remembered : {{Field => name, Values => {Assam, Sencha, Puer, Mate, Oolong}, Wording => {}}}.
remembered : {{Field => price, Values => {"£6.10", "£9.20", "£3.30", "£4.40", "£7.50"}, Wording => {}}}.

# Records unlike those it was learned from. If they may lack a field, take it off the list.
filled : {$U => {$F}} :- rows : {{Url => $U, $F => {$V}}}, $V != null.
row-warning : {concat($F, " is missing from every record") => {$U}} :-
    $F in {name, price},
    rows : {{Url => $U}},
    not filled : {$U => {$F}}.
row-warning : {concat($F, " is missing from some records: give one of those as another example") => {$U}} :-
    $F in {name, price},
    rows : {{Url => $U, $F => null}},
    filled : {$U => {$F}}.
row-warning : {"price is unlike the examples in some records: give one of those as another example" => {$U}} :-
    rows : {{Url => $U, price => $V}},
    $V != null,
    match($V, /^\D*\d[\d.,'\s]*(?:\D{0,4}(?:[-–—]|to)\D{0,5}\d[\d.,'\s]*)?\D*$/) = null.
row-warning : {"some records seem to be built otherwise, and are left out: give one of those as another example" => {$U}} :-
    rows : {{Url => $U}},
    $U : {
        oll("*.text[contents -> '*£*']") => $X,
        not oll("*.div[class -> 'card'].*.text[contents -> '*£*']") => $X}.
warning : {$Why => {$U}} :- row-warning : {$Why => {$U}}.

# Records in which ways disagree.
row-doubt : {"two ways to price give different values in some records" => {$U}} :-
    recognised : {$U},
    $U : {oll("*.div[class -> 'card']") => {
        ?oll("*.p[class -> 'price'](1)") => ($Price ~ */./),
        ?oll("*.p[class -> 'price'](last)") => ($Price' ~ */./)}},
    $A = match(unstruck($Price), /(?s)^.+/),
    $B = match(unstruck($Price'), /(?s)^.+/),
    $A != null,
    $B != null,
    not $A in $B,
    not $B in $A.
ways-disagree : {$Why => {$U}} :- row-doubt : {$Why => {$U}}.

# One record for each row or card. A field that it lacks is null.
#   name: by markup, any[tag -> 'h2' | 'h3' | 'h4' | 'h5'].
#   price: by markup, p[class -> 'price'].
rows : [{
        Url => $U,
        name => text($Name),
        price => coalesce(match(unstruck($Price), /(?s)^.+/), match(unstruck($Price'), /(?s)^.+/))}] :-
    recognised : {$U},
    $U : {oll("*.div[class -> 'card']") => {
        ?oll("*.any[tag -> 'h2' | 'h3' | 'h4' | 'h5'](1)") => ($Name ~ */./),
        ?oll("*.p[class -> 'price'](1)") => ($Price ~ */./),
        ?oll("*.p[class -> 'price'](last)") => ($Price' ~ */./)}},
    coalesce($Name, $Price, $Price') != null.
