"""Label distribution learners: they train on distributions and predict those of new rows."""

from leaml_cli.registry import Registry

LEARNERS = Registry(
    __name__,
    "base:Learner",
    {
        "Mean": "mean:Mean",
        "PT-Bayes": "pt_bayes:PTBayes",
        "PT-SVM": "pt_svm:PTSVM",
        "AA-kNN": "knn:AAKNN",
        "AA-BP": "aa_bp:AABP",
        "SA-IIS": "sa_iis:SAIIS",
        "SA-BFGS": "sa_bfgs:SABFGS",
        "LDSVR": "ldsvr:LDSVR",
        "LDLLC": "ldllc:LDLLC",
        "LDLSF": "ldlsf:LDLSF",
        "LDL-SCL": "ldl_scl:LDLSCL",
        "LDL-LRR": "ldl_lrr:LDLLRR",
        "LDL-DPA": "ldl_dpa:LDLDPA",
        "LDL-LDM": "ldl_ldm:LDLLDM",
        "StructRF": "struct_rf:StructRF",
        "CPNN": "cpnn:CPNN",
        "LDLF": "ldlf:LDLF",
        "KernelBlend": "kernel_blend:KernelBlend",
        "MaxEnt": "maxent:MaxEnt",
        "KNN": "knn:KNN",
    },
)
__all__ = LEARNERS.exported
__getattr__ = LEARNERS.attribute
