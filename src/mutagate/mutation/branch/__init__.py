"""`--since`: what a branch changed, what that puts at risk, and which survivors the branch brought about."""
