"""What a version must do: have the signatures asked for, meet the examples, keep its public names."""
