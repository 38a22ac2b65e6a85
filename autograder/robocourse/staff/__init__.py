"""What only a course's staff use. No release holds this folder."""
