# The LKLR paper's Tables 2-4. LKLR follows its text; LKLR-balanced is what matches its printed row.
name: lklr
task: mll
seed: 0
split: {kind: paper}
datasets: [emotions, medical, cal500, birds, enron, yeast, image, scene, corel5k, bibtex]
methods: [LKLR, LKLR-balanced, ML2, ML-kNN, MLNB, MLFE]
