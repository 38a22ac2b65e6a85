"""Files for other systems: each LMS, Colab, nbgrader, otter-grader and Gradescope."""
