"""Many processes, one person: questions that ranks share, and those that workers pass on."""
