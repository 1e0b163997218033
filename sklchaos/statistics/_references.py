"""The works that a methods paragraph may cite, by the words that cite them."""

REFERENCES = {
    "Bandt and Pompe, 2002": (
        "Bandt C, Pompe B. Permutation entropy: a natural complexity measure for time series. "
        "Phys Rev Lett 88, 174102 (2002)."
    ),
    "Bell and McCaffrey, 2002": (
        "Bell RM, McCaffrey DF. Bias reduction in standard errors for linear regression with "
        "multi-stage samples. Survey Methodology 28, 169 (2002)."
    ),
    "Chen et al., 2007": (
        "Chen W, Wang Z, Xie H, Yu W. Characterization of surface EMG signal based on fuzzy "
        "entropy. IEEE Trans Neural Syst Rehabil Eng 15, 266 (2007)."
    ),
    "Costa et al., 2002": (
        "Costa M, Goldberger AL, Peng CK. Multiscale entropy analysis of complex physiologic time"
        " series. Phys Rev Lett 89, 068102 (2002)."
    ),
    "Donner and Zou, 2012": (
        "Donner A, Zou GY. Closed-form confidence intervals for functions of the normal mean and "
        "standard deviation. Stat Methods Med Res 21, 347 (2012)."
    ),
    "Fadlallah et al., 2013": (
        "Fadlallah B, Chen B, Keil A, Príncipe J. Weighted-permutation entropy: a complexity "
        "measure for time series incorporating amplitude information. Phys Rev E 87, 022911 "
        "(2013)."
    ),
    "Freedman and Lane, 1983": (
        "Freedman D, Lane D. A nonstochastic interpretation of reported significance levels. J "
        "Bus Econ Stat 1, 292 (1983)."
    ),
    "Grassberger and Procaccia, 1983": (
        "Grassberger P, Procaccia I. Measuring the strangeness of strange attractors. Physica D "
        "9, 189 (1983)."
    ),
    "Higuchi, 1988": (
        "Higuchi T. Approach to an irregular time series on the basis of the fractal theory. "
        "Physica D 31, 277 (1988)."
    ),
    "Holm, 1979": (
        "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat 6, 65 "
        "(1979)."
    ),
    "Hurst, 1951": (
        "Hurst HE. Long-term storage capacity of reservoirs. Trans Am Soc Civ Eng 116, 770 (1951)."
    ),
    "Inouye et al., 1991": (
        "Inouye T, et al. Quantification of EEG irregularity by use of the entropy of the power "
        "spectrum. Electroencephalogr Clin Neurophysiol 79, 204 (1991)."
    ),
    "Johnson, 1978": (
        "Johnson NJ. Modified t tests and confidence intervals for asymmetrical populations. J Am "
        "Stat Assoc 73, 536 (1978)."
    ),
    "Kantelhardt et al., 2002": (
        "Kantelhardt JW, et al. Multifractal detrended fluctuation analysis of nonstationary time"
        " series. Physica A 316, 87 (2002)."
    ),
    "Lempel and Ziv, 1976": (
        "Lempel A, Ziv J. On the complexity of finite sequences. IEEE Trans Inf Theory 22, 75 "
        "(1976)."
    ),
    "Marwan et al., 2007": (
        "Marwan N, Romano MC, Thiel M, Kurths J. Recurrence plots for the analysis of complex "
        "systems. Phys Rep 438, 237 (2007)."
    ),
    "Peng et al., 1994": (
        "Peng CK, et al. Mosaic organization of DNA nucleotides. Phys Rev E 49, 1685 (1994)."
    ),
    "Pincus, 1991": (
        "Pincus SM. Approximate entropy as a measure of system complexity. Proc Natl Acad Sci 88,"
        " 2297 (1991)."
    ),
    "Richman and Moorman, 2000": (
        "Richman JS, Moorman JR. Physiological time-series analysis using approximate entropy and"
        " sample entropy. Am J Physiol Heart Circ Physiol 278, H2039 (2000)."
    ),
    "Rosso et al., 2007": (
        "Rosso OA, et al. Distinguishing noise from chaos. Phys Rev Lett 99, 154102 (2007)."
    ),
    "Rostaghi and Azami, 2016": (
        "Rostaghi M, Azami H. Dispersion entropy: a measure for time-series analysis. IEEE Signal"
        " Process Lett 23, 610 (2016)."
    ),
    "Schreiber and Schmitz, 2000": (
        "Schreiber T, Schmitz A. Surrogate time series. Physica D 142, 346 (2000)."
    ),
    "Task Force, 1996": (
        "Task Force of the ESC and NASPE. Heart rate variability: standards of measurement, "
        "physiological interpretation and clinical use. Circulation 93, 1043 (1996)."
    ),
    "Welch, 1967": (
        "Welch PD. The use of fast Fourier transform for the estimation of power spectra. IEEE "
        "Trans Audio Electroacoust 15, 70 (1967)."
    ),
    "Westfall and Young, 1993": (
        "Westfall PH, Young SS. Resampling-Based Multiple Testing. Wiley (1993)."
    ),
}
