# Does enhancement help a learner? In each fold the training labels are enhanced, a learner is
# trained on the result, and its predictions are scored against the test rows' truth.
# The column "Truth", the same learner trained on the true distributions, is always added.
name: ldl
task: ldl
seed: 0
split: {kind: kfold, folds: 5}
learners: [MaxEnt]    # or [KNN], or both
datasets: [SJAFFE, Natural_Scene, SBU_3DFE, Yeast_spoem, Yeast_alpha, Yeast_cdc, Yeast_cold,
           Yeast_diau, Yeast_dtt, Yeast_elu, Yeast_heat, Yeast_spo, Yeast_spo5, Movie]
methods: [LP, ML, GLLE, LESC, LEAML, Uniform, Softmax, BayesLE]
