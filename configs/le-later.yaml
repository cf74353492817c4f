# The enhancers that a new paper is expected to compare with. LEVI, LIBLE and ConLE need the extra
# "neural".
name: le-later
task: le
seed: 0
datasets: [SJAFFE, Natural_Scene, SBU_3DFE, Yeast_spoem, Yeast_alpha, Yeast_cdc, Yeast_cold,
           Yeast_diau, Yeast_dtt, Yeast_elu, Yeast_heat, Yeast_spo, Yeast_spo5, Movie]
methods:
  - FCM
  - KM
  - LP
  - ML
  - GLLE
  - {name: LESC, per_dataset: {SJAFFE: {beta: 0.01}}}
  - LEVI
  # Its authors publish two settings: the default, for SJAFFE, and this one.
  - {name: LIBLE, per_dataset: {Yeast_alpha: {alpha: 1, beta: 10}}}
  - ConLE
  - BayesLE
  - Uniform
  - Softmax
  # No feature, and one number chosen by the truth: what tuning for each set is worth by itself.
  - name: Softmax
    label: Softmax-best
    tune: {grid: {sharpness: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}, use_truth: true}
