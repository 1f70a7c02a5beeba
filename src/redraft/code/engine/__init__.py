"""The one engine that calls code. `comparison` is the way in, and `results` what comes out."""
