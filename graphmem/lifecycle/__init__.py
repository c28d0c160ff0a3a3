"""What happens to memories after they are written: corrections, forgetting, erasure and export."""
