from whyso.operations.instructions import matching as matching
