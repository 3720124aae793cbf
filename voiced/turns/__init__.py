"""Who may speak, what their words mean, and what follows. It has no I/O and no clock of its own."""
