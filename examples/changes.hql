# Compare two saved runs of teas.hql, given as --set Old=FILE --set New=FILE.
changes : {{Tea => $Tea, Was => $Was, Now => $Now, Change => $Now - $Was}} :-
    $Old : {{Tea => $Tea, Price => $Was}}, $New : {{Tea => $Tea, Price => $Now}}, $Now - $Was != 0.

changes : {{Tea => $Tea, Now => $Now}} :-
    $New : {{Tea => $Tea, Price => $Now}}, not $Old : {{Tea => $Tea}}.

changes : {{Tea => $Tea, Was => $Was}} :-
    $Old : {{Tea => $Tea, Price => $Was}}, not $New : {{Tea => $Tea}}.
