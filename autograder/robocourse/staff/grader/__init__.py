"""What `grade` adds to the judge: the hidden tests, and everything that needs the reference."""
