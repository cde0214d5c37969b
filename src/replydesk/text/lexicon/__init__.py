"""What is known of a language's words: their stems, parts and spelling."""
