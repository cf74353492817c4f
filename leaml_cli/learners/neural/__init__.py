"""The learners that need PyTorch, which the extra "neural" installs."""
