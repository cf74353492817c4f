# The standard label-distribution learning experiment: each learner trains on the true
# distributions of nine folds, and predicts the tenth. Each has one setting for all data sets.
name: learners
task: ldl
seed: 0
split: {kind: kfold, folds: 10}
datasets: [SJAFFE, Natural_Scene, SBU_3DFE, Yeast_spoem, Yeast_alpha, Yeast_cdc, Yeast_cold,
           Yeast_diau, Yeast_dtt, Yeast_elu, Yeast_heat, Yeast_spo, Yeast_spo5, Movie]
learners: [Mean, PT-Bayes, PT-SVM, AA-kNN, AA-BP, SA-IIS, SA-BFGS, LDSVR, LDLLC, LDLSF, LDL-SCL,
           LDL-LRR, LDL-DPA, LDL-LDM, StructRF, KernelBlend]
