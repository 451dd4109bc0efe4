//! Tokens, the inverted index and retrieval models.
