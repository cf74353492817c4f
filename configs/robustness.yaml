# BayesLE on labels that were cut from the truth in several ways. It is not told which.
# The last column is shown the truth of ten rows, and is scored on the others.
name: robustness
task: le
seed: 0
binarise:
  - {rule: mass, threshold: 0.5}
  - {rule: mass, threshold: 0.3}
  - {rule: mass, threshold: 0.7}
  - {rule: top_k, k: 1}
  - {rule: top_k, k: 2}
  - {rule: mass, threshold: 0.5, noise: 0.1}
datasets: [SJAFFE, Natural_Scene, SBU_3DFE, Yeast_alpha, Yeast_diau, Movie]
methods:
  - Uniform
  - Softmax
  - GLLE
  - BayesLE
  - {name: BayesLE, label: BayesLE-10, rated: 10}
