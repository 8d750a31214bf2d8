reached : {$Start}.
reached : {page($To)} :- reached : {$From}, $From : {*<$To>}.
broken : {{Page => path($From), Text => text($Text), Target => path($To)}} :-
    reached : {$From}, $From : {*$Text<$To>}, status($To) >= 400.
orphans : {path($Url)} :- $Sitemap : {*loc => $Url}, not reached : {$Url}.
