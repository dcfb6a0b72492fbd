"""What the scores add up to: the leaderboard, comparisons, and findings in plain sentences."""
