# Exactly the five columns of the LKLR paper's Tables 2-4.
name: lklr-paper
task: mll
seed: 0
split: {kind: paper}
metrics: [hamming, ranking_loss, one_error, coverage, macro_auc]
datasets: [emotions, medical, cal500, birds, enron, yeast, image, scene, corel5k, bibtex]
methods: [LKLR, ML2, ML-kNN, MLNB, MLFE]
