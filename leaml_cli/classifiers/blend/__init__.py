"""The pieces of KernelBlend. Each learner scores its own training rows as if they were new."""
