import runpy

from setuptools import setup

build = runpy.run_path("native/build.py")

setup(
    ext_modules=[build["EXTENSION"]],
    cmdclass={"build_ext": build["BuildCore"]},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
