"""The enhancers that need PyTorch, which the extra "neural" installs."""
