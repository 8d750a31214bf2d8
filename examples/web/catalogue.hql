# Follow "Next" from page to page, then open each tool's own page.
pages : {$Start}.
pages : {$Next} :- pages : {$Page}, $Page : {*Next<$Next>}.
tools : {{Tool => $Name, Price => number($Price)}} :-
    pages : {$Page}, $Page : {Catalogue => {$Name<$Url>}}, $Url : {*Price per day => $Price}.
