file(concat(replace($Name, "/", "-"), ".pdf")) : $Manual :-
    $Listing : {*$Name<$Url>}, path($Url) ~ /\.pdf$/, $Url : $Manual.
