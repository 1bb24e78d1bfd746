"""Search by meaning, from the `whyso[semantic]` extra. Only `choice` may be imported without it."""
