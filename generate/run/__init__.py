"""Making a run: plan its rows, see which are there already, and ask the engine for the rest."""
