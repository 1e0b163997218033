"""The ensemble behind ChaosClassifier and ChaosRegressor, which learns from a wide table."""

from sklchaos._learners.table._calibration import Calibration, Intervals
from sklchaos._learners.table._column_scaler import ColumnScaler, clip_outliers
from sklchaos._learners.table._ensemble import Ensemble, HeldOut
from sklchaos._learners.table._familiarity import Familiarity
from sklchaos._learners.table._forest import Forest
from sklchaos._learners.table._kernel_ridge import KernelRidge
from sklchaos._learners.table._problem import Problem, Table, Target, cell_means, thinned
from sklchaos._learners.table._training_range import TrainingRange
from sklchaos._learners.table._views import channel_views
