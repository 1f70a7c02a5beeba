"""What versions do on the same inputs: crashes, and differences."""
