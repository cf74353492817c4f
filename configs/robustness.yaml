# BayesLE where the labels were not made by the rule that it expects. It is not told the rule.
# "Order only" is BayesLE when it is told to ignore how many labels a row has.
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
  - {name: BayesLE, label: Order only, params: {rule: unknown}}
