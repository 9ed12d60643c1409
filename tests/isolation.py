"""The start of a script that must not be able to import TensorFlow."""

NO_TENSORFLOW = """
import sys
class NoTensorFlow:
    def find_spec(name, *rest):
        if name == "tensorflow":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, NoTensorFlow)
"""
