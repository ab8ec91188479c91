"""What learners answer, what level a text has, and both on one scale."""
