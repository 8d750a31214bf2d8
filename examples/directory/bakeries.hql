# Only the pages of Exampleton's bakeries are opened. Run it as addresses.hql is run.
bakeries : {$N => $A} :- directory : {{Trade => Bakery, Town => Exampleton, Name => $N, Address => $A}}.
