"""Whether reworded sentences still say what they did, as far as that can be told without a capable model."""
