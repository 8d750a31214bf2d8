pages : {$Start}.
pages : {submit($Page, {"__EVENTTARGET" => next}, "")} :- pages : {$Page}, $Page : {*Next<$>}.
prices : {{Tool => $Tool, Price => $Price}} :- pages : {$Page}, $Page : {*{Tool => $Tool, Price => $Price}}.
