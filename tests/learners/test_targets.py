import pytest
from sklearn.linear_model import Ridge

import sklchaos
from sklchaos import ChaosDatasetLoader


@pytest.mark.parametrize(
    "model",
    [
        sklchaos.ChaosClassifier(),
        sklchaos.ChaosRegressor(),
        sklchaos.ChaosClusterer(),
        sklchaos.OrdinalClassifier(Ridge()),
        sklchaos.SegmentClassifier(sklchaos.ChaosClassifier(), sklchaos.Segmenter(10)),
        sklchaos.SegmentRegressor(Ridge(), sklchaos.Segmenter(10)),
        sklchaos.CNNClassifier(),
        sklchaos.MLPClassifier(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_fit_on_a_whole_data_set_says_what_to_pass(model):
    data = ChaosDatasetLoader("sinusoids", step=50, random_state=0).load()
    with pytest.raises(ValueError, match=r"data\.recordings, and data\.y"):
        model.fit(data)
