"""Search by meaning, from the `whyso[semantic]` extra. Only `setting` may be imported without it."""
