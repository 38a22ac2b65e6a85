"""What the tool works on: a course, its chapters, submissions and their marks."""
