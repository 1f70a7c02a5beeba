"""What two trees of files do differently. `examine.examine` is the way in, and `results` what comes out."""
