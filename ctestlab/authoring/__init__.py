"""Write C-tests to order: texts in, tests and booklets of the wanted difficulty out."""

from ctestlab.authoring.booklets import make_booklets
from ctestlab.authoring.ctests import CTest, make_ctests
from ctestlab.authoring.order import Order
from ctestlab.authoring.output import ctest_table, save_ctests

__all__ = ["CTest", "Order", "ctest_table", "make_booklets", "make_ctests", "save_ctests"]
