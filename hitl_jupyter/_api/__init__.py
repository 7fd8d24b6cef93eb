"""The public calls: arguments in, typed requests out."""
