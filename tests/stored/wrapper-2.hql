# htmlql wrapper, format 2
# Learned from table.html.
# Run it as a query, or give it to --wrapper to adjust pages.

page : {$U} :- $U : {}.

# The wrapper is for pages with at least 2 of these landmarks.
landmark : {$U => {Price}} :- $U : {oll("*.text[words -> 'Price'](1)") => $}.
landmark : {$U => {"div#item"}} :- $U : {oll("*.div[id -> 'item'](1)") => $}.
landmark : {$U => {"p.offer"}} :- $U : {oll("*.p[class -> 'offer'](1)") => $}.
landmark : {$U => {"i.price"}} :- $U : {oll("*.i[class -> 'price'](1)") => $}.
recognised : {$U} :- landmark : {$U => $Found}, length($Found) >= 2.

# name: by published data, Product.name.
way : {{Url => $U, Field => name, Way => 1, Values => {$V}}} :-
    $U : {schema("Product") => {name => {$X}}},
    $V = text($X).
# name: by markup, h1.
way : {{Url => $U, Field => name, Way => 2, Values => {$V}}} :-
    $U : {oll("*.h1") => $X},
    $V = text($X),
    $V != "".
# name: by markup, meta[property='og:title'], on pages that are not recognised.
way : {{Url => $U, Field => name, Way => 3, Values => {$V}}} :-
    $U : {css("meta[property='og:title']") => {@content => $X}},
    not recognised : {$U},
    $V = text($X),
    $V != "".

# price: by the label "Price", if it has a digit.
way : {{Url => $U, Field => price, Way => 1, Values => {$V}}} :-
    $U : {*Price => $X},
    $V in matches(unstruck($X), /^.*\d.*/).
# price: by published data, Product.offers.price.
way : {{Url => $U, Field => price, Way => 2, Values => {$V}}} :-
    $U : {schema("Product") => {offers => {price => {$X}}}},
    $V = text($X).
# price: by markup, i[class -> 'price'].
way : {{Url => $U, Field => price, Way => 3, Values => {$V}}} :-
    $U : {oll("*.i[class -> 'price']") => $X},
    recognised : {$U},
    $V = unstruck($X),
    $V != "".

# Of the ways that find just one value, the one with the lowest number counts.
usable : {{Url => $U, Field => $F, Way => $N}} :-
    way : {{Url => $U, Field => $F, Way => $N, Values => $Vs}}, length($Vs) = 1.
best : {{Url => $U, Field => $F, Way => min($N)}} :- usable : {{Url => $U, Field => $F, Way => $N}}.
found : {{Url => $U, Field => $F, Values => $Vs}} :-
    best : {{Url => $U, Field => $F, Way => $N}}, way : {{Url => $U, Field => $F, Way => $N, Values => $Vs}}.
value : {{Url => $U, Field => $F, Value => nth($Vs, 1)}} :-
    found : {{Url => $U, Field => $F, Values => $Vs}}, length($Vs) = 1.

# It is doubted if another way finds only other values, case and punctuation aside.
gist : {{Url => $U, Field => $F, Way => $N, Gists => {replace(lower($V), /[.,]00?\b|(?<=[.,]\d)0\b|[\W_]/, "")}}} :-
    way : {{Url => $U, Field => $F, Way => $N, Values => {$V}}}.
ways-disagree : {concat("ways ", $Best, " and ", $N, " to ", $F, " give different values") => {$U}} :-
    best : {{Url => $U, Field => $F, Way => $Best}},
    gist : {{Url => $U, Field => $F, Way => $Best, Gists => $Ours}},
    gist : {{Url => $U, Field => $F, Way => $N, Gists => $Theirs}},
    length(intersection($Ours, $Theirs)) = 0.

# Where the wrapper does not fit. If pages may lack a field, take it out of the list.
warning : {"the page is not like the wrapper's examples" => {$U}} :-
    page : {$U},
    not recognised : {$U}.
warning : {concat($F, " is missing") => {$U}} :-
    $F in {name, price},
    recognised : {$U},
    not way : {{Url => $U, Field => $F}}.
warning : {concat($F, " matches more than once") => {$U}} :-
    $F in {name, price},
    way : {{Url => $U, Field => $F}},
    not found : {{Url => $U, Field => $F}}.

# What `htmlql repair` looks for after a redesign.
remembered : {{Field => name, Values => {Oak table}, Wording => {}}}.
remembered : {{Field => price, Values => {"120.50"}, Wording => {Price}}}.

# One record for each page. A run shows the last rule's result, so add rules above this one.
records : {{Url => $U, name => $Name, price => $Price}} :-
    page : {$U},
    value : {?{Url => $U, Field => name, Value => $Name}},
    value : {?{Url => $U, Field => price, Value => $Price}}.
