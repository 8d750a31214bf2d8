# htmlql wrapper, format 1

landmark : {$U => {Geography}} :- $U : {oll("*.text[words -> 'Geography'](1)") => $}.
landmark : {$U => {Capital}} :- $U : {oll("*.text[words -> 'Capital'](1)") => $}.
recognised : {$U} :- landmark : {$U => $Found}, length($Found) >= 2.

add : {{Object => Source => atlas}}.
rename : {{At => Geography => Area, To => Size}}.
replace : {{At => Population, With => $V}} :- $U : {*Population => /^(?P<V>[\d,]+)/}.
move : {{At => Capital, Under => People}}.
delete : {{At => Advert, Every => yes}, {At => Government}}.

records : {{Url => $U, border countries => {$V}}} :-
    $U : {*border countries => $X},
    $Piece in split(text($X), /, /),
    $V in matches($Piece, /^(.+?)(?: \d|$)/).
