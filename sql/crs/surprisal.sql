-- Minus the log of a probability. As in scikit-learn, 0 counts as the machine epsilon, so this is at most 36.04.
create macro surprisal(probability) as
-ln(least(greatest(probability, pow(2, -52)), 1))
