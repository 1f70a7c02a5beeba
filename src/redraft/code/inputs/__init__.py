"""Makes the inputs that a function or class is tried on."""
