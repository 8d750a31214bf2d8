loans : {{Tool => $Tool, Due => $Due}} :-
    $Reply = submit($Login, {Email => $Email, Password => $Password}),
    $Reply : {*{Tool => $Tool, Due => $Due}}.
