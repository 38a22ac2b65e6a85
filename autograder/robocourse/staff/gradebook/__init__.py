"""The ledger of facts, and the one function from it to a student's standing."""
