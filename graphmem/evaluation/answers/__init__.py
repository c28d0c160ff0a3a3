"""Answer accuracy: a reader answers from each context of a saved run, and a judge marks it."""
