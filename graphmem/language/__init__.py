"""Text, embeddings and the optional LLM. Nothing here knows of users or of the risk map."""
