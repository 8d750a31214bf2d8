replies : {post($Api, {after => 0})}.
replies : {post($Api, {after => $Next})} :- replies : {$Reply}, $Reply : {next => $Next}, $Next != null.
tools : {$Name} :- replies : {$Reply}, $Reply : {tools => {{name => $Name}}}.
