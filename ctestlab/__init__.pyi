from .api.calibration import Calibration as Calibration
from .api.calibration import calibrate as calibrate
from .api.calibration import load as load
from .api.calibration import pretrained as pretrained
from .api.concordance import concordance as concordance
from .api.fit import LLTMFit as LLTMFit
from .api.fit import fit_lltm as fit_lltm
from .api.study import Study as Study
from .api.study import load_study as load_study
from .api.study import read_study as read_study
from .api.totals import TotalsFit as TotalsFit
from .api.totals import fit_totals as fit_totals
from .book import build_book as build_book
from .dimensions import passage_rates as passage_rates
from .errors import InputError as InputError
from .explanatory.fitting import ModelWarning as ModelWarning
from .placement import AdaptiveTest as AdaptiveTest
from .study import read_passages as read_passages
from .study import write_template as write_template

__version__: str
