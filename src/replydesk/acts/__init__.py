"""Speech acts: what each sentence of a message does."""
